import { useState } from "preact/hooks";
import type { ClassKey } from "../classes";
import type { Stretch } from "../route";

interface Curve {
  label: string;
  color: ClassKey;
  ys: number[];
  dashed?: boolean;
}

interface Props {
  xs: number[];
  curves: Curve[];
  formatX: (x: number) => string;
  formatY: (y: number) => string;
  top?: number;
  /** Is shaded. */
  marked?: Stretch;
}

/** Curves from zero up. The readout follows the pointer or the arrow keys, and otherwise gives the last values. */
export function Chart({ xs, curves, formatX, formatY, top, marked }: Props) {
  const [pointed, setPointed] = useState<number>();
  const first = xs[0] ?? 0;
  const last = xs.at(-1) ?? 0;
  const highest = top ?? Math.max(0, ...curves.flatMap((curve) => curve.ys));
  const xOf = (x: number) => (100 * (x - first)) / (last - first || 1);
  const across = (i: number) => xOf(xs[i] ?? 0);
  const points = (curve: Curve) => curve.ys.map((y, i) => `${across(i)},${100 - (97 * y) / (highest || 1)}`).join(" ");
  const point = (e: PointerEvent) => {
    const box = (e.currentTarget as Element).getBoundingClientRect();
    const distances = xs.map((_, i) => Math.abs(across(i) - (100 * (e.clientX - box.left)) / box.width));
    setPointed(distances.indexOf(Math.min(...distances)));
  };
  const at = pointed ?? xs.length - 1;
  const step = (e: KeyboardEvent) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[e.key];
    if (by) setPointed(Math.min(xs.length - 1, Math.max(0, at + by)));
  };
  return (
    <figure class="chart">
      <figcaption>
        <span>up to {formatY(highest)}</span>
        <span>
          {curves.map((curve) => (
            <span key={curve.label}>
              {" "}
              {curve.label} <b>{formatY(curve.ys[at] ?? 0)}</b>
            </span>
          ))}{" "}
          at {formatX(xs[at] ?? 0)}
        </span>
      </figcaption>
      <div
        role="slider"
        aria-label="Chart"
        aria-valuenow={xs[at]}
        tabIndex={0}
        onKeyDown={step}
        onPointerMove={point}
        onPointerLeave={() => setPointed(undefined)}
      >
        <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
          {marked && <rect x={xOf(marked.from)} width={xOf(marked.to) - xOf(marked.from)} height="100" />}
          {curves.map((curve) => (
            <g key={curve.label} class={`ink-${curve.color}`}>
              {!curve.dashed && <polygon points={`0,100 ${points(curve)} 100,100`} />}
              <polyline points={points(curve)} stroke-dasharray={curve.dashed ? "4 3" : undefined} />
            </g>
          ))}
          {pointed !== undefined && <line x1={across(at)} x2={across(at)} y1="0" y2="100" />}
        </svg>
      </div>
      <figcaption>
        <span>{formatX(first)}</span>
        <span>{formatX(last)}</span>
      </figcaption>
    </figure>
  );
}
