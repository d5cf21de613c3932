// The scrolling rows: labels as elements, and one canvas that stays in place for the tracks.
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { shortName } from "../format";
import type { Detail, Stay } from "../model";
import { prepare, useSize, useTheme } from "../parts/canvas";
import type { Stretch } from "../route";
import { drawPath, drawRuler, drawSelection, drawStretch, rulerPx } from "./draw-overlays";
import { drawRow } from "./draw-tracks";
import { describe, spanNear } from "./pointing";
import type { Row, Section } from "./rows";
import { useTiles } from "./tiles";
import { between, lengthOf, panned, within, zoomed } from "./view";

interface Props {
  rows: Row[];
  view: Stretch;
  durationNs: number;
  range?: Stretch;
  mark?: Stretch;
  stays?: Stay[];
  detail?: Detail;
  selectedRow?: Row;
  /** Is scrolled into view when it changes. */
  soughtRow?: Row;
  /** Gets the pointer's place as a share of the width, which is where the keys zoom. */
  pointer: { current: number };
  move: (to: (view: Stretch) => Stretch) => void;
  onSelect: (track: string | undefined, ns: number, task?: number) => void;
  onRange: (range: Stretch) => void;
  onSection: (section: Section, action: "heading" | "more") => void;
}

interface Drag {
  startNs: number;
  xPx: number;
  yPx: number;
  selects: boolean;
  moved: boolean;
}

export function Surface({
  rows,
  view,
  durationNs,
  range,
  mark,
  stays,
  detail,
  selectedRow,
  soughtRow,
  pointer,
  move,
  onSelect,
  onRange,
  onSection,
}: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const drag = useRef<Drag | undefined>(undefined);
  const size = useSize(scroller);
  const theme = useTheme();
  const [scrollPx, setScrollPx] = useState(0);
  const [draft, setDraft] = useState<Stretch>();
  const [tip, setTip] = useState<{ text: string; xPx: number; yPx: number }>();
  const labelsPx = Math.min(230, Math.round(size.widthPx / 3));
  const [widthPx, heightPx] = [size.widthPx - labelsPx, size.heightPx];
  const yOf = (row: Row) => rulerPx + row.topPx - scrollPx;
  const timeAt = (xPx: number) => view.from + (lengthOf(view) * xPx) / widthPx;
  const visible = rows.filter((row) => yOf(row) + row.heightPx > -60 && yOf(row) < heightPx + 60);
  const tiles = useTiles({ tracks: visible.flatMap((row) => row.track ?? []), view, widthPx, durationNs });

  useLayoutEffect(() => {
    const context = prepare(canvas.current, { widthPx, heightPx });
    if (!context) return;
    const brush = { context, theme, widthPx, xOf: (ns: number) => ((ns - view.from) * widthPx) / lengthOf(view) };
    for (const row of visible) drawRow(brush, row, tiles.byTrack.get(row.track ?? ""), yOf(row));
    if (stays) drawPath(brush, stays, visible, yOf);
    if (detail && selectedRow) drawSelection(brush, detail, selectedRow, rows, yOf);
    drawRuler(brush, view);
    if (mark) drawStretch(brush, mark, heightPx, "marked");
    const shaded = draft ?? range;
    if (shaded) drawStretch(brush, shaded, heightPx, "shaded");
  });

  const soughtPx = soughtRow?.topPx;
  useEffect(() => {
    const box = scroller.current;
    if (
      box &&
      heightPx > 0 &&
      soughtPx !== undefined &&
      (soughtPx < box.scrollTop || soughtPx > box.scrollTop + heightPx - 60)
    )
      box.scrollTop = soughtPx - heightPx / 2;
  }, [soughtPx, heightPx]);

  const rowAt = (yPx: number) =>
    yPx < rulerPx ? undefined : visible.find((row) => yPx >= yOf(row) && yPx < yOf(row) + row.heightPx);
  const slackNs = (3 * lengthOf(view)) / widthPx;

  const wheel = (e: WheelEvent) => {
    const scale = e.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    // A trackpad's pinch comes as a wheel with Control.
    if (e.ctrlKey || e.metaKey || e.offsetY < rulerPx)
      move((v) => zoomed(v, Math.exp(Math.max(-50, Math.min(50, e.deltaY * scale)) / 120), e.offsetX / widthPx));
    else if (e.shiftKey || Math.abs(e.deltaX) > Math.abs(e.deltaY))
      move((v) => panned(v, ((e.deltaX || e.deltaY) * scale) / widthPx));
    else return;
    e.preventDefault();
  };
  const press = (e: PointerEvent) => {
    canvas.current?.setPointerCapture(e.pointerId);
    drag.current = {
      startNs: timeAt(e.offsetX),
      xPx: e.offsetX,
      yPx: e.offsetY,
      selects: e.shiftKey || e.offsetY < rulerPx,
      moved: false,
    };
  };
  const point = (e: PointerEvent) => {
    const [d, row] = [drag.current, rowAt(e.offsetY)];
    pointer.current = e.offsetX / widthPx;
    const text =
      !d && row && describe(row, tiles.byTrack.get(row.track ?? ""), timeAt(e.offsetX), slackNs, e.offsetY - yOf(row));
    setTip(text ? { text, xPx: e.clientX, yPx: e.clientY } : undefined);
    if (!d || (!d.moved && Math.hypot(e.offsetX - d.xPx, e.offsetY - d.yPx) < 4)) return;
    const share = (d.xPx - e.offsetX) / widthPx;
    if (d.selects) {
      setDraft(between(d.startNs, timeAt(e.offsetX)));
    } else {
      move((v) => panned(v, share));
      scroller.current?.scrollBy(0, d.yPx - e.offsetY);
    }
    drag.current = { ...d, xPx: e.offsetX, yPx: e.offsetY, moved: true };
  };
  const release = (e: PointerEvent) => {
    const [d, row, ns] = [drag.current, rowAt(e.offsetY), timeAt(e.offsetX)];
    drag.current = undefined;
    setDraft(undefined);
    if (d?.moved && d.selects) onRange(between(d.startNs, Math.min(durationNs, Math.max(0, ns))));
    if (!d || d.moved) return;
    if (row?.section) return onSection(row.section, row.kind === "more" ? "more" : "heading");
    if (row?.kind === "calls") return onSelect(row.track?.replace("c", "g"), ns);
    const span = spanNear(tiles.byTrack.get(row?.track ?? "")?.data.states, ns, slackNs);
    const inSpan = span ? within(span, ns) : ns;
    // Beside its task, a task's row is empty: the goroutine works for others then.
    const isBeside = row?.task && (ns < row.task.start_ns - slackNs || ns > row.task.end_ns + slackNs);
    if (row?.kind !== "track" || isBeside) return onSelect(undefined, ns);
    onSelect(row.track, row.task ? within(row.task, inSpan) : inSpan, row.task?.id);
  };

  const last = rows.at(-1);
  return (
    <div
      class="surface"
      ref={scroller}
      onScroll={(e) => setScrollPx(e.currentTarget.scrollTop)}
      aria-busy={tiles.isLoading}
    >
      <div
        class="labels"
        style={{ width: `${labelsPx}px`, height: `${rulerPx + (last ? last.topPx + last.heightPx : 0)}px` }}
      >
        <div class="corner" />
        {visible.map((row) => {
          const style = { top: `${rulerPx + row.topPx}px`, height: `${row.heightPx}px` };
          const { section } = row;
          const note = row.key.startsWith("pinned")
            ? shortName(tiles.byTrack.get(row.track ?? "")?.data.group ?? "")
            : row.note;
          return section ? (
            <button
              type="button"
              key={row.key}
              class={`label ${row.kind}`}
              style={style}
              title={section.name}
              aria-expanded={row.kind === "heading" ? section.isOpen : undefined}
              onClick={() => onSection(section, row.kind === "more" ? "more" : "heading")}
            >
              <span>{row.label}</span> <small>{note}</small>
            </button>
          ) : (
            <div
              key={row.key}
              class={row === selectedRow ? "label selected" : "label"}
              style={style}
              data-track={row.track}
            >
              <span>{row.label}</span> <small>{note}</small>
            </div>
          );
        })}
      </div>
      <canvas
        ref={canvas}
        onWheel={wheel}
        onPointerDown={press}
        onPointerMove={point}
        onPointerUp={release}
        onPointerLeave={() => setTip(undefined)}
      />
      {tip && (
        <div class="tip" style={{ left: `${Math.min(tip.xPx + 14, innerWidth - 280)}px`, top: `${tip.yPx + 14}px` }}>
          {tip.text}
        </div>
      )}
      {tiles.error && (
        <p class="tip failure" role="alert">
          {tiles.error}
        </p>
      )}
    </div>
  );
}
