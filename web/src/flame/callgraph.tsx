import { graphlib, layout } from "@dagrejs/dagre";
import { useMemo } from "preact/hooks";
import { inUnit, percent, shortName } from "../format";
import type { Flame } from "../model";
import { linkWith } from "../route";
import { type Totals, weightOf } from "./tree";

const mostFunctions = 40;
const mostCalls = 80;

interface Point {
  x: number;
  y: number;
}

/** The heaviest functions, and the direct calls among them. */
export function CallGraph({ flame, totals, total }: { flame: Flame; totals: Totals; total: number }) {
  const { boxes, arrows, size } = useMemo(() => {
    const graph = new graphlib.Graph().setGraph({ nodesep: 16, ranksep: 28, marginx: 8, marginy: 8 });
    const heaviest = [...totals.cum].sort((a, b) => weightOf(b[1]) - weightOf(a[1])).slice(0, mostFunctions);
    const nameOf = (func: number) => shortName(flame.functions[func] ?? "").slice(-44);
    for (const [func] of heaviest)
      graph.setNode(String(func), { width: Math.max(150, 6.8 * nameOf(func).length + 16), height: 38 });
    const calls = totals.calls
      .filter((call) => graph.hasNode(String(call.caller)) && graph.hasNode(String(call.callee)))
      .slice(0, mostCalls);
    for (const call of calls) graph.setEdge(String(call.caller), String(call.callee), {});
    layout(graph);
    return {
      boxes: heaviest.map(([func, cum]) => ({
        func,
        cum,
        name: nameOf(func),
        ...(graph.node(String(func)) as Point & { width: number; height: number }),
      })),
      arrows: calls.map((call) => ({
        ...call,
        points: (graph.edge(String(call.caller), String(call.callee)) as { points: Point[] }).points,
      })),
      size: graph.graph() as { width: number; height: number },
    };
  }, [flame, totals]);
  return (
    <div class="callgraph">
      <svg width={size.width} height={size.height} role="img" aria-label="Call graph">
        <marker
          id="head"
          viewBox="0 0 8 8"
          refX="8"
          refY="4"
          markerWidth="8"
          markerHeight="8"
          markerUnits="userSpaceOnUse"
          orient="auto"
        >
          <path d="M0 0L8 4L0 8z" />
        </marker>
        {arrows.map(({ caller, callee, amount, points }) => (
          <polyline
            key={`${caller} ${callee}`}
            points={points.map((p) => `${p.x},${p.y}`).join(" ")}
            stroke-width={1 + (3 * amount.value) / total}
            marker-end="url(#head)"
          >
            <title>{inUnit(amount.value, flame.unit)}</title>
          </polyline>
        ))}
        {boxes.map(({ func, cum, name, x, y, width, height }) => (
          <a key={func} href={linkWith({ func: flame.functions[func] })}>
            <rect
              x={x - width / 2}
              y={y - height / 2}
              width={width}
              height={height}
              rx="4"
              class={flame.users[func] ? "own" : undefined}
            />
            <text x={x} y={y - 3}>
              {name}
            </text>
            <text x={x} y={y + 12} class="faint">
              {percent(totals.flat.get(func)?.value ?? 0, total)} itself, {percent(cum.value, total)} in all
            </text>
          </a>
        ))}
      </svg>
    </div>
  );
}
