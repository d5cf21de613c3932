import { useState } from "preact/hooks";
import type { Report } from "../model";
import type { Stretch } from "../route";
import { between, lengthOf } from "./view";

interface Props {
  report: Report;
  shown: Stretch | undefined;
  onChoose: (stretch: Stretch) => void;
}

/** The busy processors over the whole trace. A drag chooses a stretch, and a click moves the one shown. */
export function Minimap({ report, shown, onChoose }: Props) {
  const [drag, setDrag] = useState<[number, number]>();
  const durationNs = report.trace?.duration_ns || 1;
  const steps = report.processors?.timeline ?? [];
  const gomaxprocs = report.processors?.gomaxprocs ?? 1;
  const across = (ns: number) => (100 * ns) / durationNs;
  const timeAt = (e: PointerEvent) => {
    const box = (e.currentTarget as Element).getBoundingClientRect();
    return durationNs * Math.min(1, Math.max(0, (e.clientX - box.left) / box.width));
  };
  const outline = steps.map(
    (step, i) => `V${100 - (100 * step.mean_busy) / gomaxprocs}H${across(steps[i + 1]?.start_ns ?? durationNs)}`,
  );
  const release = (e: PointerEvent) => {
    if (!drag) return;
    const chosen = between(drag[0], timeAt(e));
    const half = (shown && lengthOf(shown) < durationNs ? lengthOf(shown) : durationNs / 10) / 2;
    setDrag(undefined);
    onChoose(lengthOf(chosen) > durationNs / 300 ? chosen : { from: chosen.from - half, to: chosen.from + half });
  };
  const frame = drag ? between(...drag) : shown;
  return (
    <svg
      class="minimap"
      viewBox="0 0 100 100"
      preserveAspectRatio="none"
      role="img"
      aria-label="Busy processors over the whole trace"
      onPointerDown={(e) => {
        e.currentTarget.setPointerCapture(e.pointerId);
        setDrag([timeAt(e), timeAt(e)]);
      }}
      onPointerMove={(e) => drag && setDrag([drag[0], timeAt(e)])}
      onPointerUp={release}
    >
      <path d={`M0 100${outline.join("")}V100z`} />
      {frame && lengthOf(frame) < durationNs && (
        <rect x={across(frame.from)} width={Math.max(0.1, across(lengthOf(frame)))} y="1" height="98" />
      )}
    </svg>
  );
}
