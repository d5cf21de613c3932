import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { classes, classOfState } from "../classes";
import { inUnit, percent, shortName } from "../format";
import type { Flame } from "../model";
import { fitText, prepare, type Theme, useSize, useTheme } from "../parts/canvas";
import { isState, type Node, weightOf } from "./tree";

const rowPx = 19;

/** The way to a frame is the place of each of its callers among their siblings. */
interface Frame {
  node: Node;
  way: number[];
  xPx: number;
  widthPx: number;
  isAbove: boolean;
}

const childrenOf = (node: Node) =>
  [...node.children.values()].sort((a, b) => weightOf(b) - weightOf(a) || a.func - b.func);

function layOut(root: Node, zoom: number[], widthPx: number): Frame[] {
  const frames: Frame[] = [];
  const place = (node: Node, way: number[], xPx: number, width: number) => {
    const children = childrenOf(node);
    const step = zoom[way.length] ?? -1;
    const next = children[step];
    frames.push({ node, way, xPx, widthPx: width, isAbove: next !== undefined });
    if (next) return place(next, [...way, step], xPx, width);
    for (const [i, child] of children.entries()) {
      const childPx = (width * weightOf(child)) / weightOf(node);
      if (!(childPx >= 0.5)) break;
      place(child, [...way, i], xPx, childPx);
      xPx += childPx;
    }
  };
  place(root, [], 0, widthPx);
  return frames;
}

function paint(
  context: CanvasRenderingContext2D,
  theme: Theme,
  flame: Flame,
  frame: Frame,
  matches: ((name: string) => boolean) | undefined,
) {
  const { node, xPx, widthPx } = frame;
  const name = flame.functions[node.func] ?? "all";
  const box = [xPx, frame.way.length * rowPx, Math.max(0.5, widthPx - 1), rowPx - 1] as const;
  const state =
    !flame.basis && isState(name) ? classes.findIndex((c) => c.key === classOfState(name.slice(1, -1))) : -1;
  const found = matches?.(name);
  context.globalAlpha = frame.isAbove || found === false ? 0.45 : 1;
  context.fillStyle = found
    ? theme.color("match")
    : (theme.fills[state] ?? theme.color(flame.users[node.func] && !flame.basis ? "own-code" : "library-code"));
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

interface Props {
  flame: Flame;
  root: Node;
  zoom: number[];
  matches: ((name: string) => boolean) | undefined;
  onChoose: (way: number[], func: string | undefined) => void;
}

export function FlameGraph({ flame, root, zoom, matches, onChoose }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const { widthPx } = useSize(box);
  const theme = useTheme();
  const [pointed, setPointed] = useState<Frame>();
  const frames = useMemo(() => layOut(root, zoom, widthPx), [root, zoom, widthPx]);
  useEffect(() => {
    const depth = frames.reduce((deepest, frame) => Math.max(deepest, frame.widthPx < 2 ? 0 : frame.way.length), 0);
    const context = prepare(canvas.current, { widthPx, heightPx: (depth + 1) * rowPx });
    if (context) for (const frame of frames) paint(context, theme, flame, frame, matches);
  }, [frames, widthPx, theme, flame, matches]);
  const frameAt = (e: MouseEvent) =>
    frames.find(
      (f) => f.way.length === Math.floor(e.offsetY / rowPx) && e.offsetX >= f.xPx && e.offsetX < f.xPx + f.widthPx,
    );
  const choose = (e: MouseEvent) => {
    const frame = frameAt(e);
    const name = frame && flame.functions[frame.node.func];
    if (frame) onChoose(frame.way, name && !isState(name) ? name : undefined);
  };
  const node = pointed?.node ?? root;
  return (
    <>
      <p class="readout">
        <b>
          {flame.basis
            ? `${inUnit(node.older, flame.unit)} → ${inUnit(node.value, flame.unit)}`
            : `${inUnit(node.value, flame.unit)}, ${percent(node.value, root.value)}`}
        </b>{" "}
        {flame.functions[node.func] ?? "in all. Click a frame to zoom in, and the top one to zoom out."}
      </p>
      <div class="flame" ref={box}>
        <canvas
          ref={canvas}
          onMouseMove={(e) => setPointed(frameAt(e))}
          onMouseLeave={() => setPointed(undefined)}
          onClick={choose}
        />
      </div>
    </>
  );
}
