import { classes } from "../classes";
import { bytes, count } from "../format";
import type { Layer } from "../model";
import { fitText, type Theme } from "../parts/canvas";
import type { Brush } from "./brush";
import { drawCalls } from "./draw-calls";
import type { Row } from "./rows";
import type { Tile } from "./tiles";

const imageRows = 18;
const images = new WeakMap<Layer, { theme: Theme; image: HTMLCanvasElement }>();

export const sharesOf = (layer: Layer): string => atob(layer.shares ?? "");

/** Stacks each pixel's classes from the bottom. One too thin for a line is drawn fainter, and never left out. */
function imageOf(layer: Layer, width: number, theme: Theme): HTMLCanvasElement {
  const known = images.get(layer);
  if (known?.theme === theme) return known.image;
  const shares = sharesOf(layer);
  const colors = theme.fills.map((hex) => [1, 3, 5].map((at) => Number.parseInt(hex.slice(at, at + 2), 16)));
  const pixels = new ImageData(width, imageRows);
  for (let x = 0; x < width; x++) {
    let [filled, sum] = [0, 0];
    for (let c = 0; c < classes.length; c++) {
      const share = shares.charCodeAt(x * classes.length + c);
      if (share === 0) continue;
      sum += share;
      const bottom = Math.min(filled, imageRows - 1);
      filled = Math.min(imageRows, Math.max(bottom + 1, Math.round((sum * imageRows) / 255)));
      const rgba = [...(colors[c] ?? []), Math.min(255, 130 + (share * imageRows) / 2)];
      for (let y = bottom; y < filled; y++) pixels.data.set(rgba, 4 * ((imageRows - 1 - y) * width + x));
    }
  }
  const image = Object.assign(document.createElement("canvas"), { width, height: imageRows });
  image.getContext("2d")?.putImageData(pixels, 0, 0);
  images.set(layer, { theme, image });
  return image;
}

function drawLayer(
  { context, theme, xOf, widthPx }: Brush,
  tile: Tile,
  layer: Layer | undefined,
  yPx: number,
  heightPx: number,
): void {
  if (layer?.shares) {
    context.imageSmoothingEnabled = false;
    context.drawImage(imageOf(layer, tile.width, theme), xOf(tile.from), yPx, xOf(tile.to) - xOf(tile.from), heightPx);
  }
  // The short ones go last, so that no neighbour covers them.
  for (const thin of [false, true]) {
    for (const span of layer?.spans ?? []) {
      const [left, right] = [Math.max(-1, xOf(span.start_ns)), Math.min(widthPx + 1, xOf(span.end_ns))];
      if (right < left || right - left < 1 !== thin) continue;
      context.fillStyle = theme.fills[span.class] ?? "";
      context.fillRect(left, yPx, right - left > 4 ? right - left - 0.5 : Math.max(1, right - left), heightPx);
      context.fillStyle = theme.inks[span.class] ?? "";
      const label = span.goroutine
        ? `g${span.goroutine}${span.label === "running" ? "" : ` ${span.label}`}`
        : span.label;
      fitText(context, label, left + 4, yPx + heightPx / 2 + 0.5, right - left - 8);
    }
  }
}

const pixelEdge = (tile: Tile, x: number) => tile.from + ((tile.to - tile.from) * x) / tile.width;

function drawTrack(brush: Brush, row: Row, tile: Tile, yPx: number): void {
  const { context, theme, xOf } = brush;
  const { states, regions, marks } = tile.data;
  context.save();
  if (row.task) {
    context.beginPath();
    context.rect(xOf(row.task.start_ns), yPx, Math.max(1, xOf(row.task.end_ns) - xOf(row.task.start_ns)), row.heightPx);
    context.clip();
  }
  // A goroutine's row keeps its foot free for samples and the critical path.
  const [topPx, footPx] = [regions ? 14 : 3, tile.data.group === undefined ? 3 : 5];
  drawLayer(brush, tile, regions, yPx + 1, 12);
  drawLayer(brush, tile, states, yPx + topPx, row.heightPx - topPx - footPx);
  context.fillStyle = theme.color("text");
  for (const x of marks?.samples ?? []) context.fillRect(xOf(pixelEdge(tile, x)), yPx + row.heightPx - 4, 1, 3);
  context.fillStyle = theme.color("match");
  for (const x of marks?.logs ?? []) context.fillRect(xOf(pixelEdge(tile, x)) - 1, yPx, 3, 5);
  context.restore();
}

/** The classes that each counter stacks. The blocked have their own, since idle thousands would flatten the rest. */
export const stackedClasses = { counts: [0, 1, 3, 2], blocked: [4, 5, 6, 7], threads: [0, 1, 3], heap: [0] };

function drawCounter(
  { context, theme, xOf }: Brush,
  row: Row,
  kind: keyof typeof stackedClasses,
  tile: Tile,
  yPx: number,
): void {
  const levels = tile.data.levels ?? [];
  const stacks: { color: string; tops: number[] }[] = [];
  for (const c of stackedClasses[kind]) {
    const below = stacks.at(-1)?.tops;
    stacks.push({ color: theme.fills[c] ?? "", tops: (levels[c] ?? []).map((level, x) => level + (below?.[x] ?? 0)) });
  }
  const goal = kind === "heap" ? (levels[1] ?? []) : [];
  const highest = Math.max(1, ...(stacks.at(-1)?.tops ?? []), ...goal);
  const bottom = yPx + row.heightPx - 1;
  const trace = (tops: number[]) => {
    for (const [x, top] of tops.entries()) {
      const y = bottom - ((row.heightPx - 5) * top) / highest;
      if (top !== tops[x - 1]) context.lineTo(xOf(pixelEdge(tile, x)), y);
      if (top !== tops[x + 1]) context.lineTo(xOf(pixelEdge(tile, x + 1)), y);
    }
  };
  for (const { color, tops } of stacks.toReversed()) {
    context.beginPath();
    context.moveTo(xOf(tile.from), bottom);
    trace(tops);
    context.lineTo(xOf(tile.to), bottom);
    context.fillStyle = kind === "heap" ? theme.color("own-code") : color;
    context.fill();
  }
  if (goal.some(Boolean)) {
    context.beginPath();
    trace(goal);
    context.strokeStyle = theme.color("gc");
    context.stroke();
  }
  const label = kind === "heap" ? bytes(highest) : count(Math.ceil(highest));
  context.fillStyle = theme.color("surface");
  context.fillRect(0, yPx + 2, context.measureText(label).width + 8, 13);
  context.fillStyle = theme.color("faint");
  context.fillText(label, 4, yPx + 9);
}

export function drawRow(brush: Brush, row: Row, tile: Tile | undefined, yPx: number): void {
  const { context, theme, widthPx } = brush;
  context.fillStyle = theme.color(row.kind === "heading" ? "page" : "faint-line");
  if (row.kind === "heading") context.fillRect(0, yPx, widthPx, row.heightPx);
  else context.fillRect(0, yPx + row.heightPx - 1, widthPx, 1);
  if (!tile || row.kind === "heading" || row.kind === "more") return;
  if (row.kind === "track") drawTrack(brush, row, tile, yPx);
  else if (row.kind === "calls") drawCalls(brush, tile.data.calls ?? [], yPx, row.heightPx);
  else drawCounter(brush, row, row.kind, tile, yPx);
}
