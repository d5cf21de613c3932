import { graphlib, layout } from "@dagrejs/dagre";
import { useEffect, useRef } from "preact/hooks";

export interface Box {
  id: number;
  /** The first is its name. */
  lines: string[];
  /** Is the class of its rectangle. */
  kind: string;
  href?: string;
}

export interface Arrow {
  from: number;
  to: number;
  title: string;
  widthPx: number;
  /** Is written beside it. */
  label?: string;
}

interface Point {
  x: number;
  y: number;
}
type Placed = Point & { width: number; height: number };

const [letterPx, linePx] = [6.8, 15];

interface Props {
  label: string;
  boxes: Box[];
  arrows: Arrow[];
  /** Is marked, and scrolled into view. */
  centre?: number;
}

function layOut({ boxes, arrows }: Props) {
  const graph = new graphlib.Graph().setGraph({ rankdir: "TB", nodesep: 16, ranksep: 28, marginx: 8, marginy: 8 });
  const widthOf = (lines: string[]) => letterPx * Math.max(...lines.map((line) => line.length)) + 16;
  for (const { id, lines } of boxes)
    graph.setNode(String(id), { width: widthOf(lines), height: linePx * lines.length + 8 });
  for (const { from, to, label } of arrows)
    graph.setEdge(String(from), String(to), label ? { width: widthOf([label]), height: linePx, labelpos: "c" } : {});
  layout(graph);
  return {
    size: graph.graph() as Placed,
    placeOf: (box: Box) => graph.node(String(box.id)) as Placed,
    wayOf: (arrow: Arrow) => graph.edge(String(arrow.from), String(arrow.to)) as Point & { points: Point[] },
  };
}

/** Boxes and arrows. */
export function Diagram(props: Props) {
  const { size, placeOf, wayOf } = layOut(props);
  const scroller = useRef<HTMLDivElement>(null);
  const centred = props.boxes.find((box) => box.id === props.centre);
  const { x, y } = centred ? placeOf(centred) : { x: size.width / 2, y: 0 };
  useEffect(() => {
    const box = scroller.current;
    box?.scrollTo(x - box.clientWidth / 2, y - box.clientHeight / 2);
  }, [x, y]);
  return (
    <div class="diagram" ref={scroller}>
      <svg width={size.width} height={size.height} aria-label={props.label}>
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
        {props.arrows.map((arrow) => (
          <ArrowShape key={`${arrow.from} ${arrow.to}`} arrow={arrow} way={wayOf(arrow)} />
        ))}
        {props.boxes.map((box) => (
          <BoxShape key={box.id} box={box} at={placeOf(box)} isCentre={box === centred} />
        ))}
      </svg>
    </div>
  );
}

function ArrowShape({ arrow, way }: { arrow: Arrow; way: Point & { points: Point[] } }) {
  const points = way.points.map((p) => `${p.x},${p.y}`).join(" ");
  return (
    <g>
      <polyline points={points} stroke-width={arrow.widthPx} marker-end="url(#head)">
        <title>{arrow.title}</title>
      </polyline>
      {arrow.label && (
        <text x={way.x} y={way.y + 4}>
          {arrow.label}
        </text>
      )}
    </g>
  );
}

function BoxShape({ box, at, isCentre }: { box: Box; at: Placed; isCentre: boolean }) {
  const top = at.y - at.height / 2;
  return (
    <a href={box.href} aria-current={isCentre ? "true" : undefined}>
      <rect x={at.x - at.width / 2} y={top} width={at.width} height={at.height} rx="4" class={box.kind} />
      {box.lines.map((line, i) => (
        <text key={line} x={at.x} y={top + linePx * (i + 1)} class={i > 0 ? "faint" : undefined}>
          {line}
        </text>
      ))}
    </a>
  );
}
