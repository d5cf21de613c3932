// What is drawn around and over the tracks: the ruler, marked stretches, the critical path and the arrows.
import { instant } from "../format";
import type { Detail, Stay } from "../model";
import type { Stretch } from "../route";
import type { Brush } from "./brush";
import { type Row, rowOfGoroutine } from "./rows";
import { lengthOf, roundStep } from "./view";

export const rulerPx = 22;

export function drawRuler({ context, theme, xOf, widthPx }: Brush, view: Stretch): void {
  const step = roundStep((110 * lengthOf(view)) / widthPx);
  context.fillStyle = theme.color("surface");
  context.fillRect(0, 0, widthPx, rulerPx);
  context.fillStyle = theme.color("line");
  context.fillRect(0, rulerPx - 1, widthPx, 1);
  context.fillStyle = theme.color("faint");
  for (let ns = Math.ceil(view.from / step) * step; ns < view.to; ns += step) {
    context.fillRect(Math.round(xOf(ns)), rulerPx - 8, 1, 7);
    context.fillText(instant(ns, step), xOf(ns) + 4, rulerPx / 2);
  }
}

export function drawStretch(
  { context, theme, xOf, widthPx }: Brush,
  stretch: Stretch,
  heightPx: number,
  how: "shaded" | "marked",
): void {
  const [left, right] = [Math.max(-2, xOf(stretch.from)), Math.min(widthPx + 2, xOf(stretch.to))];
  if (right < left) return;
  context.fillStyle = theme.color(how === "shaded" ? "accent" : "runnable");
  for (const x of [left, right]) context.fillRect(x, 0, 1, heightPx);
  context.fillRect(left, rulerPx - 3, right - left, 3);
  context.globalAlpha = how === "shaded" ? 0.14 : 0;
  context.fillRect(left, 0, right - left, heightPx);
  context.globalAlpha = 1;
}

/** Underlines each goroutine's row while the path is on it. */
export function drawPath(
  { context, theme, xOf, widthPx }: Brush,
  stays: Stay[],
  rows: Row[],
  yOf: (row: Row) => number,
): void {
  context.fillStyle = theme.color("path");
  for (const row of rows) {
    const id = row.task ? Number.NaN : Number(row.track?.replace(/^g/, ""));
    let drawnTo = -1;
    for (const stay of id ? stays : []) {
      if (stay.goroutine !== id) continue;
      const [left, right] = [Math.max(0, xOf(stay.start_ns)), Math.min(widthPx, xOf(stay.end_ns))];
      if (right < left || right <= drawnTo) continue;
      context.fillRect(left, yOf(row) + row.heightPx - 4, Math.max(1, right - left), 4);
      drawnTo = Math.max(left + 1, right);
    }
  }
}

function drawArrow(context: CanvasRenderingContext2D, xPx: number, fromPx: number, toPx: number): void {
  const back = toPx > fromPx ? -7 : 7;
  context.fillRect(xPx - 0.75, fromPx, 1.5, toPx + back - fromPx);
  context.beginPath();
  context.arc(xPx, fromPx, 2.5, 0, 2 * Math.PI);
  context.moveTo(xPx, toPx);
  context.lineTo(xPx - 4, toPx + back);
  context.lineTo(xPx + 4, toPx + back);
  context.fill();
}

/** Frames a span, and draws its wake-ups. An arrow to a goroutine without a row is short, and names it. */
export function drawSelection(
  { context, theme, xOf, widthPx }: Brush,
  detail: Detail,
  row: Row,
  rows: Row[],
  yOf: (row: Row) => number,
): void {
  const middleOf = (r: Row) => yOf(r) + r.heightPx / 2;
  const { start_ns: first, end_ns: last } = row.task ?? detail;
  const left = Math.max(-4, xOf(Math.max(first, detail.start_ns)));
  const right = Math.min(widthPx + 4, xOf(Math.min(last, detail.end_ns)));
  context.strokeStyle = context.fillStyle = theme.color("text");
  context.lineWidth = 2;
  if (right >= left) context.strokeRect(left, yOf(row) + 1, Math.max(2, right - left), row.heightPx - 2);
  context.lineWidth = 1;
  for (const link of [detail.waker, ...detail.woke]) {
    if (!link) continue;
    const other = rowOfGoroutine(rows, link.goroutine);
    const [xPx, otherPx] = [xOf(link.time_ns), other ? middleOf(other) : middleOf(row) - 30];
    if (link === detail.waker) drawArrow(context, xPx, otherPx, middleOf(row));
    else drawArrow(context, xPx, middleOf(row), otherPx);
    if (!other) context.fillText(`g${link.goroutine}`, xPx + 6, otherPx);
  }
}
