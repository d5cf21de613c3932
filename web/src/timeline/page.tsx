import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { ask, useAnswer } from "../api";
import { percent } from "../format";
import type { Index, Link, Progress, Stay } from "../model";
import type { PageProps } from "../pages/props";
import { Legend } from "../parts/bars";
import { Checkbox, TextBox } from "../parts/inputs";
import { NoTrace, Pending } from "../parts/notices";
import { type Changes, change, parseStretch, type Stretch, stretchText } from "../route";
import { Minimap } from "./minimap";
import { DetailPanel, KeysPanel, RangePanel } from "./panels";
import {
  firstItems,
  limitParam,
  type Row,
  rowOfGoroutine,
  rowOfSpan,
  rowsOf,
  type Section,
  sectionsOf,
  useMembers,
} from "./rows";
import { Surface } from "./surface";
import { useKeys } from "./use-keys";
import { useLikeness } from "./use-likeness";
import { useView } from "./use-view";
import { lengthOf, panned, within, zoomed } from "./view";

export function TimelinePage(props: PageProps) {
  const [polls, setPolls] = useState<Progress & { count: number }>({ count: 0, done: 0 });
  const { value, error } = useAnswer("timeline", props.report.trace && { poll: polls.count });
  useEffect(() => {
    if (value && !value.index) setPolls((last) => ({ ...value, part: last.part ?? value.part, count: last.count + 1 }));
  }, [value]);
  if (!props.report.trace) return <NoTrace about={props.about} />;
  if (value?.index) return <Timeline {...props} index={value.index} />;
  const doing = `Indexing the trace: ${percent(polls.done, 1)}`;
  if (error || !polls.part) return <Pending error={error} doing={doing} />;
  return (
    <>
      <p class="faint indexing" role="status">
        {doing}. Until then, a wide view shows only its beginning.
      </p>
      <Timeline {...props} index={polls.part} />
    </>
  );
}

/** The path is a task's if the URL names one, and otherwise the program's in the selected range. */
function pathRequest(path: string | null, range: Stretch | undefined): Changes | undefined {
  const task = /^task(\d+)$/.exec(path ?? "")?.[1];
  return path === null ? undefined : task ? { task } : { ...range };
}

/** The goroutines that have most of a path get rows at the top. */
function mainGoroutines(stays: Stay[]): number[] {
  const times = new Map<number, number>();
  for (const stay of stays)
    if (stay.goroutine) times.set(stay.goroutine, (times.get(stay.goroutine) ?? 0) + stay.end_ns - stay.start_ns);
  return [...times]
    .sort((a, b) => b[1] - a[1])
    .slice(0, 8)
    .map(([id]) => id);
}

function Timeline({ report, params, range, index }: PageProps & { index: Index }) {
  const durationNs = Math.max(1, index.duration_ns);
  const { view, settled, move } = useView(params.get("view"), durationNs);
  const [showsKeys, setShowsKeys] = useState(false);
  const pointer = useRef(0.5);

  const path = useAnswer("path", pathRequest(params.get("path"), range));
  const followed = path.value;
  const [, track, at] = /^(\w+)@(\d{1,15})$/.exec(params.get("span") ?? "") ?? [];
  const detail = useAnswer("span", track ? { id: track, at } : undefined).value?.span;

  const search = params.get("search") ?? "";
  const sought = Number(/^g?(\d{1,15})$/.exec(search)?.[1]);
  const sections = sectionsOf(report, index, params, sought ? "" : search);
  const members = useMembers(sections, { from: Math.floor(settled.from), to: Math.ceil(settled.to) });
  const pins = (params.get("pin") ?? "")
    .split(",")
    .map(Number)
    .filter((id) => Number.isSafeInteger(id) && id > 0);
  const onPath = useMemo(() => mainGoroutines(followed?.stays ?? []), [followed]);
  const callDepths = useAnswer("call-depths", report.calls && {}).value ?? {};
  const rowsWith = (ids: number[]) => rowsOf(sections, index, members, [...new Set(ids.filter(Boolean))], callDepths);
  const listed = rowsWith([sought, ...onPath, ...pins]);
  const task = Number(params.get("task"));
  // A selected span always has a row.
  const rows = rowOfSpan(listed, track, task)
    ? listed
    : rowsWith([sought, ...onPath, ...pins, Number(track?.slice(1))]);
  const selectedRow = rowOfSpan(rows, track, task);
  const unlike = useLikeness(params.get("like"));

  const select = (id: string | undefined, ns: number, ofTask?: number, changes: Changes = {}) =>
    change({ span: id && `${id}@${Math.max(0, Math.floor(ns))}`, task: ofTask, like: undefined, ...changes });
  const viewAround = (ns: number) =>
    stretchText(ns > view.from && ns < view.to ? view : { from: ns - lengthOf(view) / 2, to: ns + lengthOf(view) / 2 });
  const selectNear = async (row: Row | undefined, time: number, before?: 1) => {
    if (!row) return;
    const from = Math.max(0, Math.floor(row.task ? within(row.task, time) : time));
    const ns = await ask("near", { id: row.track, at: from, before }).catch(() => from); // the tracks say why
    select(row.track, ns, row.task?.id, { view: viewAround(ns) });
  };
  const tracks = rows.filter((row) => row.kind === "track");
  const stepRow = (by: number) =>
    selectNear(tracks[selectedRow ? tracks.indexOf(selectedRow) + by : 0], at ? Number(at) : (view.from + view.to) / 2);

  const follow = (link: Link | undefined) => {
    if (!link) return;
    // The waker was running just before that instant, and the one woken is runnable from it.
    const ns = link === detail?.waker ? link.time_ns - 1 : link.time_ns;
    const pin = [...pins, ...(rowOfGoroutine(listed, link.goroutine) ? [] : [link.goroutine])].slice(-12).join();
    select(`g${link.goroutine}`, ns, undefined, { pin: pin || undefined, view: viewAround(ns) });
  };
  const focus = (stretch: Stretch | undefined) => stretch && move(() => zoomed(stretch, 1.4, 0.5));
  useKeys({
    w: () => move((v) => zoomed(v, 0.8, pointer.current)),
    s: () => move((v) => zoomed(v, 1.25, pointer.current)),
    a: () => move((v) => panned(v, -0.08)),
    d: () => move((v) => panned(v, 0.08)),
    f: () => focus(detail ? { from: detail.start_ns, to: detail.end_ns } : range),
    0: () => move(() => ({ from: 0, to: durationNs })),
    c: () => change({ path: params.has("path") ? undefined : 1 }),
    r: () => change({ range: stretchText(view) }),
    arrowup: () => stepRow(-1),
    arrowdown: () => stepRow(+1),
    arrowleft: () => detail && selectNear(selectedRow, detail.start_ns - 1, 1),
    arrowright: () => detail && selectNear(selectedRow, detail.end_ns),
    "[": () => follow(detail?.waker),
    "]": () => follow(detail?.woke[0]),
    "?": () => setShowsKeys(!showsKeys),
    escape: () =>
      showsKeys ? setShowsKeys(false) : change(track ? { span: undefined } : { range: undefined, mark: undefined }),
  });

  const onSection = ({ key, limit }: Section, action: "heading" | "more") =>
    change({ [limitParam(key)]: action === "more" ? 4 * limit : limit > 0 ? 0 : firstItems });
  return (
    <>
      <div class="toolbar">
        <TextBox name="search" label="Group, task or goroutine id" />
        <Checkbox name="path">
          <i class="swatch path" />
          critical path
        </Checkbox>
        {unlike && <small role="status">{unlike}</small>}
        {params.has("path") && (
          <small role="status">
            {path.error ??
              (!path.value ? "following it…" : followed?.cut && "only its end is shown; select a shorter range")}
          </small>
        )}
        <Legend />
        <button type="button" onClick={() => setShowsKeys(!showsKeys)}>
          Keys <kbd>?</kbd>
        </button>
      </div>
      <Minimap report={report} shown={view} onChoose={(stretch) => move(() => stretch)} />
      <Surface
        rows={rows}
        view={view}
        durationNs={durationNs}
        range={range}
        mark={parseStretch(params.get("mark"))}
        stays={followed?.stays}
        detail={detail}
        selectedRow={selectedRow}
        soughtRow={selectedRow ?? rowOfGoroutine(rows, sought || pins.at(-1))}
        pointer={pointer}
        move={move}
        onSection={onSection}
        onSelect={select}
        onRange={(chosen) => change({ range: stretchText(chosen) })}
      />
      {range && <RangePanel range={range} />}
      {detail && <DetailPanel detail={detail} row={selectedRow} follow={follow} />}
      {showsKeys && <KeysPanel />}
    </>
  );
}
