// A goroutine's flame chart in the timeline.
import { count, duration, shortName } from "../format";
import type { CallBar } from "../model";
import { fitText } from "../parts/canvas";
import type { Brush } from "./brush";

export const levelPx = 14;

const nameOf = (bar: CallBar) =>
  bar.count === 1 ? shortName(bar.func) : `${count(bar.count)} × ${shortName(bar.func) || "various"}`;

export function drawCalls(
  { context, theme, xOf, widthPx }: Brush,
  bars: CallBar[],
  yPx: number,
  heightPx: number,
): void {
  for (const bar of bars) {
    const [left, right, top] = [
      Math.max(-1, xOf(bar.start_ns)),
      Math.min(widthPx + 1, xOf(bar.end_ns)),
      bar.depth * levelPx,
    ];
    if (right < left || top + levelPx > heightPx) continue;
    context.fillStyle = theme.color(bar.count === 1 ? "own-code" : "go-code");
    context.fillRect(left, yPx + top, Math.max(1, right - left - 0.5), levelPx - 1);
    context.fillStyle = theme.color("text");
    fitText(context, nameOf(bar), left + 4, yPx + top + levelPx / 2, right - left - 8);
  }
}

export function describeCall(bars: CallBar[], ns: number, slackNs: number, yPx: number): string | undefined {
  const level = bars.filter((bar) => bar.depth === Math.floor(yPx / levelPx));
  const within = (slack: number) => level.find((bar) => bar.start_ns - slack <= ns && ns < bar.end_ns + slack);
  const bar = within(0) ?? within(slackNs);
  if (!bar) return undefined;
  const length = duration(bar.end_ns - bar.start_ns);
  if (bar.count > 1) return `${nameOf(bar)}\nwithin ${length}; zoom in to see each`;
  return `${bar.func}\n${bar.incomplete ? `${length}, and it never returned` : length}`;
}
