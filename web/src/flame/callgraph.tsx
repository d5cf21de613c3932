import { percent, shortened, shortName } from "../format";
import type { Flame } from "../model";
import { type Box, Diagram } from "../parts/diagram";
import { linkWith } from "../route";
import { amountText, nameOf } from "./names";
import { type Amount, nothing, type Totals, weightOf } from "./tree";

const mostFunctions = 40;
const mostCalls = 80;

/** Follows the heaviest calls from a function, up through its callers and down through its callees. */
function around(centre: number, { calls }: Totals): number[] {
  const direct = (end: "caller" | "callee") => calls.filter((call) => call[end] === centre).slice(0, 4);
  const above = new Set([centre, ...direct("callee").map((call) => call.caller)]);
  const below = new Set([centre, ...direct("caller").map((call) => call.callee)]);
  for (let i = 0; i < mostFunctions / 4; i++) {
    const up = calls.find((call) => above.has(call.callee) && !above.has(call.caller));
    const down = calls.find((call) => below.has(call.caller) && !below.has(call.callee));
    if (up) above.add(up.caller);
    if (down) below.add(down.callee);
  }
  return [...new Set([...above, ...below])];
}

const heaviest = ({ cum }: Totals) =>
  [...cum]
    .sort((a, b) => weightOf(b[1]) - weightOf(a[1]))
    .slice(0, mostFunctions)
    .map(([func]) => func);

interface Props {
  flame: Flame;
  totals: Totals;
  whole: Amount;
  centre: number | undefined;
}

/** The heaviest functions, or those around one, and the direct calls among them. */
export function CallGraph({ flame, totals, whole, centre }: Props) {
  const shown = new Set(centre === undefined ? heaviest(totals) : around(centre, totals));
  const text = (amount = nothing) => (flame.basis ? amountText(flame, amount) : percent(amount.value, whole.value));
  const boxOf = (func: number): Box => ({
    id: func,
    lines: [
      shortened(shortName(nameOf(flame, func)), 44),
      `${text(totals.flat.get(func))} itself, ${text(totals.cum.get(func))} in all`,
    ],
    kind: flame.functions[func]?.kind ?? "",
    href: linkWith({ func: nameOf(flame, func) }),
  });
  const arrows = totals.calls
    .filter((call) => shown.has(call.caller) && shown.has(call.callee))
    .slice(0, mostCalls)
    .map((call) => ({
      from: call.caller,
      to: call.callee,
      title: amountText(flame, call),
      widthPx: 1 + (3 * weightOf(call)) / weightOf(whole),
    }));
  return (
    <>
      <p class="readout">
        {centre === undefined ? (
          `The ${shown.size} heaviest of ${totals.cum.size} functions. Choose one to centre on it.`
        ) : (
          <a href={linkWith({ func: undefined })}>Show the heaviest functions instead</a>
        )}
      </p>
      <Diagram label="Call graph" boxes={[...shown].map(boxOf)} arrows={arrows} centre={centre} />
    </>
  );
}
