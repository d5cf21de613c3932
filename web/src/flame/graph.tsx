import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { classes, classOfState } from "../classes";
import { percent, shortName } from "../format";
import type { Flame } from "../model";
import { fitText, prepare, type Theme, useSize, useTheme } from "../parts/canvas";
import { amountText, nameOf } from "./names";
import { childrenOf, type Node, weightOf } from "./tree";

const rowPx = 19;

interface Frame {
  node: Node;
  parent?: Frame;
  xPx: number;
  widthPx: number;
  isAbove: boolean;
}

/** The zoom has the names of the frames that fill the width, outermost first. */
function layOut(flame: Flame, root: Node, zoom: string[], widthPx: number): Frame[] {
  const frames: Frame[] = [];
  const place = (node: Node, parent: Frame | undefined, xPx: number, width: number) => {
    const children = childrenOf(node);
    const isOnWay = !parent || parent.isAbove;
    const next = isOnWay ? children.find((child) => nameOf(flame, child.func) === zoom[node.depth]) : undefined;
    const frame = { node, parent, xPx, widthPx: width, isAbove: next !== undefined };
    frames.push(frame);
    if (next) return place(next, frame, xPx, width);
    for (const child of children) {
      const childPx = (width * weightOf(child)) / weightOf(node);
      if (!(childPx >= 0.5)) break;
      place(child, frame, xPx, childPx);
      xPx += childPx;
    }
  };
  place(root, undefined, 0, widthPx);
  return frames;
}

const wayTo = (flame: Flame, frame: Frame): string[] =>
  frame.parent ? [...wayTo(flame, frame.parent), nameOf(flame, frame.node.func)] : [];

function paint(context: CanvasRenderingContext2D, theme: Theme, flame: Flame, frame: Frame, found?: boolean) {
  const { node, xPx, widthPx } = frame;
  const name = nameOf(flame, node.func);
  const kind = flame.basis ? "go" : (flame.functions[node.func]?.kind ?? "go");
  const box = [xPx, node.depth * rowPx, Math.max(0.5, widthPx - 1), rowPx - 1] as const;
  const state = kind === "state" ? classes.findIndex((c) => c.key === classOfState(name.slice(1, -1))) : -1;
  context.globalAlpha = frame.isAbove || found === false ? 0.45 : 1;
  context.fillStyle = found ? theme.color("match") : (theme.fills[state] ?? theme.color(`${kind}-code`));
  context.fillRect(...box);
  if (flame.basis && !found) {
    const alpha = context.globalAlpha;
    context.globalAlpha *= (0.75 * Math.abs(node.value - node.older)) / weightOf(node);
    context.fillStyle = theme.color(node.value > node.older ? "syscall" : "running");
    context.fillRect(...box);
    context.globalAlpha = alpha;
  }
  context.fillStyle = found ? "#000" : (theme.inks[state] ?? theme.color("text"));
  fitText(context, shortName(name), xPx + 4, box[1] + rowPx / 2, widthPx - 8);
}

/** Where an arrow key leads from a frame. */
function neighbour(frames: Frame[], from: Frame, key: string): Frame | undefined {
  const row = frames.filter((frame) => frame.node.depth === from.node.depth);
  return {
    ArrowUp: from.parent,
    ArrowDown: frames.find((frame) => frame.parent === from),
    ArrowLeft: row[row.indexOf(from) - 1],
    ArrowRight: row[row.indexOf(from) + 1],
  }[key];
}

interface Props {
  flame: Flame;
  root: Node;
  zoom: string[];
  /** By function, if there is a search. */
  matches: boolean[] | undefined;
  onChoose: (way: string[], func: string | undefined) => void;
}

export function FlameGraph({ flame, root, zoom, matches, onChoose }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const outline = useRef<HTMLDivElement>(null);
  const { widthPx } = useSize(box);
  const theme = useTheme();
  const [pointedNode, setPointed] = useState<Node>();
  const frames = useMemo(() => layOut(flame, root, zoom, widthPx), [flame, root, zoom, widthPx]);
  useEffect(() => {
    const depth = frames.reduce((deepest, frame) => Math.max(deepest, frame.node.depth), 0);
    const context = prepare(canvas.current, { widthPx, heightPx: (depth + 1) * rowPx });
    if (!context) return;
    for (const frame of frames) paint(context, theme, flame, frame, matches && !!matches[frame.node.func]);
  }, [frames, widthPx, theme, flame, matches]);
  const pointed = frames.find((frame) => frame.node === pointedNode);
  const frameAt = ({ offsetX: x, offsetY: y }: MouseEvent) =>
    frames.find((f) => f.node.depth === Math.floor(y / rowPx) && x >= f.xPx && x < f.xPx + f.widthPx);
  const choose = (frame: Frame | undefined) => {
    const func = frame && flame.functions[frame.node.func];
    if (frame) onChoose(wayTo(flame, frame), func?.kind === "state" ? undefined : func?.name);
  };
  const press = (e: KeyboardEvent) => {
    const from = pointed ?? frames[0];
    if (!from || e.altKey || !/^(Arrow|Enter|Escape)/.test(e.key)) return;
    e.preventDefault();
    if (e.key.startsWith("Arrow")) setPointed((neighbour(frames, from, e.key) ?? from).node);
    else choose(e.key === "Enter" ? from : frames[0]);
    requestAnimationFrame(() => outline.current?.scrollIntoView({ block: "nearest" }));
  };
  const node = pointed?.node ?? root;
  return (
    <>
      <p class="readout" aria-live="polite">
        <b>
          {amountText(flame, node)}
          {!flame.basis && `, ${percent(node.value, root.value)}`}
        </b>{" "}
        {flame.functions[node.func]?.name ??
          "in all. Zoom with a click, or with the arrow keys and Enter; the top frame zooms out."}
      </p>
      <div class="flame" ref={box}>
        <canvas
          ref={canvas}
          tabIndex={0}
          aria-label="Flame graph"
          onKeyDown={press}
          onMouseMove={(e) => setPointed(frameAt(e)?.node)}
          onMouseLeave={() => setPointed(undefined)}
          onClick={(e) => choose(frameAt(e))}
        />
        {pointed && (
          <div
            class="pointed"
            ref={outline}
            style={{ left: `${pointed.xPx}px`, top: `${node.depth * rowPx}px`, width: `${pointed.widthPx}px` }}
          />
        )}
      </div>
    </>
  );
}
