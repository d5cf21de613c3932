import type { Flame } from "../model";

/** In a comparison, older is the old profile's part. */
export interface Amount {
  value: number;
  older: number;
}

/** Has indexes of functions, outermost first. */
export interface Stack extends Amount {
  calls: number[];
}

export const nothing: Amount = { value: 0, older: 0 };

/** A frame's width counts both profiles, so that what went away still shows. */
export const weightOf = (amount: Amount): number => amount.value + amount.older;

function add(to: Amount, amount: Amount): void {
  to.value += amount.value;
  to.older += amount.older;
}

export function sumOf(amounts: Amount[]): Amount {
  const sum = { ...nothing };
  for (const amount of amounts) add(sum, amount);
  return sum;
}

export function stacksOf(flame: Flame): Stack[] {
  let calls: number[] = [];
  return flame.stacks.map((stack) => {
    calls = calls.slice(0, stack.shared).concat(stack.calls);
    return { calls, value: stack.value, older: stack.older ?? 0 };
  });
}

/** The stacks that begin alike. Its children are made when they are first drawn, which most never are. */
export interface Node extends Amount {
  func: number;
  depth: number;
  stacks: Stack[];
  children?: Node[];
}

export function treeOf(stacks: Stack[], inverted: boolean): Node {
  const turned = inverted ? stacks.map((stack) => ({ ...stack, calls: stack.calls.toReversed() })) : stacks;
  return { ...sumOf(stacks), func: -1, depth: 0, stacks: turned };
}

/** The widest come first. */
export function childrenOf(node: Node): Node[] {
  if (node.children) return node.children;
  const byFunc = new Map<number, Node>();
  for (const stack of node.stacks) {
    const func = stack.calls[node.depth];
    if (func === undefined) continue;
    const child = byFunc.get(func) ?? { ...nothing, func, depth: node.depth + 1, stacks: [] };
    byFunc.set(func, child);
    child.stacks.push(stack);
    add(child, stack);
  }
  node.children = [...byFunc.values()].sort((a, b) => weightOf(b) - weightOf(a) || a.func - b.func);
  return node.children;
}

export interface Call extends Amount {
  caller: number;
  callee: number;
}

export interface Totals {
  flat: Map<number, Amount>;
  cum: Map<number, Amount>;
  /** The heaviest come first. */
  calls: Call[];
}

type Sums = Map<number, Amount & { latest?: Stack }>;

/** What recursion repeats on a stack counts once. */
function addOnce(sums: Sums, key: number, stack: Stack): void {
  const sum = sums.get(key) ?? sums.set(key, { ...nothing }).get(key);
  if (!sum || sum.latest === stack) return;
  sum.latest = stack;
  add(sum, stack);
}

export function totalsOf(flame: Flame, stacks: Stack[]): Totals {
  const [flat, cum, pairs]: [Sums, Sums, Sums] = [new Map(), new Map(), new Map()];
  const n = flame.functions.length;
  for (const stack of stacks) {
    let caller = -1;
    for (const func of stack.calls) {
      if (flame.functions[func]?.kind === "state") continue;
      addOnce(cum, func, stack);
      if (caller >= 0 && caller !== func) addOnce(pairs, caller * n + func, stack);
      caller = func;
    }
    addOnce(flat, caller, stack);
  }
  const calls = [...pairs].map(([pair, sum]) => ({ ...sum, caller: Math.floor(pair / n), callee: pair % n }));
  return { flat, cum, calls: calls.sort((a, b) => weightOf(b) - weightOf(a)) };
}
