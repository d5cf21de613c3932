import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { useAnswer } from "../api";
import { percent } from "../format";
import type { Index, Link, Progress, Stay } from "../model";
import type { PageProps } from "../pages/props";
import { Legend } from "../parts/bars";
import { NoTrace, Pending } from "../parts/notices";
import { SearchBox } from "../parts/search";
import { type Changes, change, parseStretch, type Stretch, stretchText } from "../route";
import { nextBest } from "./finding-link";
import { Minimap } from "./minimap";
import { DetailPanel, KeysPanel, RangePanel } from "./panels";
import { firstItems, rowOfGoroutine, rowsOf, type Section, sectionsOf, useMembers } from "./rows";
import { Surface } from "./surface";
import { useView } from "./use-view";
import { lengthOf, panned, zoomed } from "./view";

export function TimelinePage(props: PageProps) {
  const [polls, setPolls] = useState<Progress & { count: number }>({ count: 0, done: 0 });
  const { value, error } = useAnswer("timeline", props.report.trace && { poll: polls.count });
  useEffect(() => {
    if (value && !value.index) setPolls((last) => ({ ...value, part: last.part ?? value.part, count: last.count + 1 }));
  }, [value]);
  if (!props.report.trace) return <NoTrace />;
  if (value?.index) return <Timeline {...props} index={value.index} />;
  const doing = `Indexing the trace: ${percent(polls.done, 1)}`;
  if (error || !polls.part) return <Pending error={error} doing={doing} />;
  return (
    <>
      <p class="muted indexing" role="status">
        {doing}. Until then, a wide view shows only its beginning.
      </p>
      <Timeline {...props} index={polls.part} />
    </>
  );
}

function pathRequest(path: string | null): Changes | undefined {
  if (path === null) return undefined;
  return { goroutines: 1, task: /^task(\d+)$/.exec(path)?.[1], ...parseStretch(path) };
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
  const [limits, setLimits] = useState<Record<string, number>>({});
  const [showsKeys, setShowsKeys] = useState(false);
  const pointer = useRef(0.5);

  const path = useAnswer("report", pathRequest(params.get("path")));
  const followed = path.value?.goroutines;
  const [, track, at] = /^(\w+)@(\d{1,15})$/.exec(params.get("span") ?? "") ?? [];
  const detail = useAnswer("span", track ? { id: track, at } : undefined).value?.span;

  const search = params.get("search") ?? "";
  const sought = Number(/^g?(\d{1,15})$/.exec(search)?.[1]);
  const toggled = params.get("toggled")?.split("\n") ?? [];
  const sections = sectionsOf(report, index, toggled, sought ? "" : search);
  const members = useMembers(sections, limits, { from: Math.floor(settled.from), to: Math.ceil(settled.to) });
  const pins = (params.get("pin") ?? "")
    .split(",")
    .map(Number)
    .filter((id) => Number.isSafeInteger(id) && id > 0);
  const onPath = useMemo(() => mainGoroutines(followed?.stays ?? []), [followed]);
  const callDepths = useAnswer("call-depths", report.calls && {}).value ?? {};
  const rows = rowsOf(sections, index, members, [...new Set([sought, ...onPath, ...pins].filter(Boolean))], callDepths);
  const selectedRow = rows.find((row) => row.track === track && !row.task) ?? rows.find((row) => row.track === track);

  const seeks = params.has("seek");
  useEffect(() => {
    const longest =
      seeks &&
      followed?.stays
        .filter((stay) => stay.goroutine)
        .sort((a, b) => b.end_ns - b.start_ns - (a.end_ns - a.start_ns))[0];
    if (longest)
      change(
        {
          seek: undefined,
          pin: longest.goroutine,
          span: `g${longest.goroutine}@${Math.floor((longest.start_ns + longest.end_ns) / 2)}`,
        },
        "replace",
      );
  }, [seeks, followed]);

  const like = params.get("like");
  const alike = useAnswer("example", like ? Object.fromEntries(new URLSearchParams(like)) : undefined).value;
  useEffect(() => {
    if (!alike) return;
    const { example } = alike;
    if (!example) return change(nextBest(params), "replace");
    const stretch = { from: example.start_ns, to: example.end_ns };
    const [span, view] = [
      `${example.track}@${Math.floor((stretch.from + stretch.to) / 2)}`,
      stretchText(zoomed(stretch, 6, 0.5)),
    ];
    change({ like: undefined, span, view, pin: /^g(\d+)$/.exec(example.track)?.[1] }, "replace");
  }, [alike]);

  const follow = (link: Link | undefined) => {
    if (!link) return;
    // The waker was running just before that instant, and the one woken is runnable from it.
    const ns = link === detail?.waker ? link.time_ns - 1 : link.time_ns;
    const isVisible = ns > view.from && ns < view.to;
    change({
      span: `g${link.goroutine}@${ns}`,
      pin: [...pins, ...(rowOfGoroutine(rows, link.goroutine) ? [] : [link.goroutine])].slice(-12).join() || undefined,
      view: stretchText(isVisible ? view : { from: ns - lengthOf(view) / 2, to: ns + lengthOf(view) / 2 }),
    });
  };
  const togglePath = () =>
    change({ path: params.has("path") ? undefined : range ? stretchText(range) : "all", seek: undefined });
  const focus = (stretch: Stretch | undefined) => stretch && move(() => zoomed(stretch, 1.4, 0.5));
  const actions: Record<string, () => void> = {
    w: () => move((v) => zoomed(v, 0.8, pointer.current)),
    s: () => move((v) => zoomed(v, 1.25, pointer.current)),
    a: () => move((v) => panned(v, -0.08)),
    d: () => move((v) => panned(v, 0.08)),
    f: () => focus(detail ? { from: detail.start_ns, to: detail.end_ns } : range),
    0: () => move(() => ({ from: 0, to: durationNs })),
    c: togglePath,
    "[": () => follow(detail?.waker),
    "]": () => follow(detail?.woke[0]),
    "/": () => document.querySelector<HTMLElement>("input[type=search]")?.focus(),
    "?": () => setShowsKeys(!showsKeys),
    escape: () =>
      showsKeys ? setShowsKeys(false) : change(track ? { span: undefined } : { range: undefined, mark: undefined }),
  };
  const latestActions = useRef(actions);
  latestActions.current = actions;
  useEffect(() => {
    const press = (e: KeyboardEvent) => {
      const action = latestActions.current[e.key.toLowerCase()];
      if (!action || (e.target as HTMLInputElement).type === "search" || e.metaKey || (e.ctrlKey && !e.altKey)) return;
      e.preventDefault();
      action();
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);

  const onSection = ({ key }: Section, action: "heading" | "more") => {
    if (action === "more") setLimits({ ...limits, [key]: Math.min(10_000, 4 * (limits[key] ?? firstItems)) });
    else
      change(
        {
          toggled:
            (toggled.includes(key) ? toggled.filter((other) => other !== key) : [...toggled, key]).join("\n") ||
            undefined,
        },
        "replace",
      );
  };
  return (
    <>
      <div class="toolbar">
        <SearchBox label="Group, task or goroutine id" params={params} />
        <label>
          <input type="checkbox" checked={params.has("path")} onChange={togglePath} /> <i class="swatch path" />
          critical path
        </label>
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
        onSelect={(id, ns) => change({ span: id && `${id}@${Math.max(0, Math.floor(ns))}` })}
        onRange={(chosen) => change({ range: stretchText(chosen) })}
      />
      {range && <RangePanel range={range} />}
      {detail && <DetailPanel detail={detail} follow={follow} />}
      {showsKeys && <KeysPanel />}
    </>
  );
}
