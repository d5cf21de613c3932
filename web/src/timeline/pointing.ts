// What is under the pointer.

import { classes } from "../classes";
import { bytes, count, duration, percent } from "../format";
import type { Layer, TimelineSpan } from "../model";
import { describeCall } from "./draw-calls";
import { sharesOf, stackedClasses } from "./draw-tracks";
import type { Row } from "./rows";
import type { Tile } from "./tiles";

/** Prefers a span too short to hit exactly. */
export function spanNear(layer: Layer | undefined, ns: number, slackNs: number): TimelineSpan | undefined {
  const near = layer?.spans?.filter((span) => span.start_ns - slackNs <= ns && ns < span.end_ns + slackNs);
  return (
    near?.find((span) => span.end_ns - span.start_ns < slackNs) ??
    near?.find((span) => span.start_ns <= ns && ns < span.end_ns)
  );
}

export function describe(
  row: Row,
  tile: Tile | undefined,
  ns: number,
  slackNs: number,
  yPx: number,
): string | undefined {
  if (!tile || ns < tile.from || ns >= tile.to || (row.task && (ns < row.task.start_ns || ns > row.task.end_ns)))
    return undefined;
  if (tile.data.calls) return describeCall(tile.data.calls, ns, slackNs, yPx);
  const x = Math.floor((tile.width * (ns - tile.from)) / (tile.to - tile.from));
  const { levels, states, regions } = tile.data;
  const listed = (values: number[], format: (value: number) => string) =>
    values.flatMap((value, c) => (value > 0 ? `${format(value)} ${classes[c]?.label}` : [])).join("\n");
  if (row.kind === "heap") return `heap ${bytes(levels?.[0]?.[x] ?? 0)}\ngoal ${bytes(levels?.[1]?.[x] ?? 0)}`;
  if (levels && (row.kind === "counts" || row.kind === "blocked" || row.kind === "threads")) {
    const stacked = stackedClasses[row.kind];
    const counts = levels.map((level, c) => (stacked.includes(c) ? (level[x] ?? 0) : 0));
    return listed(counts, count).replace(classes[7].label, "waiting for the GC");
  }
  if (states?.shares) {
    const shares = sharesOf(states);
    return listed(
      classes.map((_, c) => shares.charCodeAt(x * classes.length + c)),
      (share) => (share === 1 ? "a little" : percent(share, 255)),
    );
  }
  const [span, region] = [spanNear(states, ns, slackNs), spanNear(regions, ns, 0)];
  if (!span) return undefined;
  const cut = span.start_ns === tile.from || span.end_ns === tile.to;
  return [
    `${span.label}, ${cut ? "at least " : ""}${duration(span.end_ns - span.start_ns)}`,
    span.goroutine && `goroutine ${span.goroutine}`,
    region && `in the region ${region.label}`,
  ]
    .filter(Boolean)
    .join("\n");
}
