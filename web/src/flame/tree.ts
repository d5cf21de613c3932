import type { Flame } from "../model";

/** In a comparison, older is the old profile's part. */
export interface Amount {
  value: number;
  older: number;
}

export interface Node extends Amount {
  func: number;
  children: Map<number, Node>;
}

const newNode = (func: number): Node => ({ func, value: 0, older: 0, children: new Map() });

/** A frame's width counts both profiles, so that what went away still shows. */
export const weightOf = (amount: Amount): number => amount.value + amount.older;

function add(to: Amount, stack: Flame["stacks"][number]): void {
  to.value += stack.value;
  to.older += stack.older ?? 0;
}

function amountIn<K>(amounts: Map<K, Amount>, key: K): Amount {
  const amount = amounts.get(key) ?? { value: 0, older: 0 };
  amounts.set(key, amount);
  return amount;
}

export function treeOf(flame: Flame, inverted: boolean): Node {
  const root = newNode(-1);
  for (const stack of flame.stacks) {
    let node = root;
    add(node, stack);
    for (const func of inverted ? stack.calls.toReversed() : stack.calls) {
      const child = node.children.get(func) ?? newNode(func);
      node.children.set(func, child);
      node = child;
      add(node, stack);
    }
  }
  return root;
}

export interface Totals {
  flat: Map<number, Amount>;
  cum: Map<number, Amount>;
  calls: { caller: number; callee: number; amount: Amount }[];
}

/** A wall profile ends each stack in its state, as in "[sleep]", which is no function. */
export const isState = (name: string): boolean => /^\[(?!no stack|smaller)/.test(name);

/** What recursion repeats on a stack counts once. */
export function totalsOf(flame: Flame): Totals {
  const [flat, cum, calls] = [new Map<number, Amount>(), new Map<number, Amount>(), new Map<number, Amount>()];
  const n = flame.functions.length;
  const states = flame.functions.map(isState);
  for (const stack of flame.stacks) {
    const funcs = stack.calls.filter((func) => !states[func]);
    add(amountIn(flat, funcs.at(-1) ?? -1), stack);
    for (const func of new Set(funcs)) add(amountIn(cum, func), stack);
    for (const pair of new Set(funcs.slice(1).map((callee, i) => (funcs[i] ?? 0) * n + callee)))
      add(amountIn(calls, pair), stack);
  }
  const edges = [...calls].map(([pair, amount]) => ({ caller: Math.floor(pair / n), callee: pair % n, amount }));
  return {
    flat,
    cum,
    calls: edges.filter((call) => call.caller !== call.callee).sort((a, b) => weightOf(b.amount) - weightOf(a.amount)),
  };
}
