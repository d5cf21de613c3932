// The geometry of the visible stretch. Times are nanoseconds, and names that end in Px are CSS pixels.
import type { Stretch } from "../route";

const shortestNs = 100;

export const lengthOf = (stretch: Stretch): number => stretch.to - stretch.from;

/** Moves a view into the trace, keeping its length where it can. */
export function clamped(view: Stretch, durationNs: number): Stretch {
  const length = Math.min(durationNs, Math.max(shortestNs, lengthOf(view)));
  const from = Math.min(Math.max(0, view.from), durationNs - length);
  return { from, to: from + length };
}

/** Zooms so that the time at a share of the width stays in its place. */
export function zoomed(view: Stretch, factor: number, share: number): Stretch {
  const length = Math.max(shortestNs, lengthOf(view) * factor);
  const from = view.from + share * (lengthOf(view) - length);
  return { from, to: from + length };
}

export const panned = (view: Stretch, share: number): Stretch => ({
  from: view.from + share * lengthOf(view),
  to: view.to + share * lengthOf(view),
});

export const between = (a: number, b: number): Stretch => ({ from: Math.min(a, b), to: Math.max(a, b) });

/** Returns the least of 1, 2 and 5 times a power of ten that is no shorter than a time. */
export function roundStep(ns: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, ns)));
  return power * ([1, 2, 5].find((multiple) => multiple * power >= ns) ?? 10);
}

export const within = (span: { start_ns: number; end_ns: number }, ns: number): number =>
  Math.min(span.end_ns - 1, Math.max(span.start_ns, ns));
