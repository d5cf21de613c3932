import { useState } from "preact/hooks";
import type { ClassKey } from "../classes";

export interface Curve {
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
}

/** Curves from zero up. The readout follows the pointer, and otherwise gives the last values. */
export function Chart({ xs, curves, formatX, formatY, top }: Props) {
  const [pointed, setPointed] = useState<number>();
  const first = xs[0] ?? 0;
  const last = xs.at(-1) ?? 0;
  const highest = top ?? Math.max(0, ...curves.flatMap((curve) => curve.ys));
  const across = (i: number) => (100 * ((xs[i] ?? 0) - first)) / (last - first || 1);
  const points = (curve: Curve) => curve.ys.map((y, i) => `${across(i)},${100 - (97 * y) / (highest || 1)}`).join(" ");
  const point = (e: PointerEvent) => {
    const box = (e.currentTarget as Element).getBoundingClientRect();
    const distances = xs.map((_, i) => Math.abs(across(i) - (100 * (e.clientX - box.left)) / box.width));
    setPointed(distances.indexOf(Math.min(...distances)));
  };
  const at = pointed ?? xs.length - 1;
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
      <svg
        viewBox="0 0 100 100"
        preserveAspectRatio="none"
        role="img"
        aria-label="Chart"
        onPointerMove={point}
        onPointerLeave={() => setPointed(undefined)}
      >
        {curves.map((curve) => (
          <g key={curve.label} class={`ink-${curve.color}`}>
            {!curve.dashed && <polygon points={`0,100 ${points(curve)} 100,100`} />}
            <polyline points={points(curve)} stroke-dasharray={curve.dashed ? "4 3" : undefined} />
          </g>
        ))}
        {pointed !== undefined && <line x1={across(at)} x2={across(at)} y1="0" y2="100" />}
      </svg>
      <figcaption>
        <span>{formatX(first)}</span>
        <span>{formatX(last)}</span>
      </figcaption>
    </figure>
  );
}
