// The list of rows: which tracks there are, and where each lies.
import { useEffect, useState } from "preact/hooks";
import { ask } from "../api";
import { count, shortName } from "../format";
import type { Index, Item, Items, Report } from "../model";
import type { Stretch } from "../route";
import { levelPx } from "./draw-calls";

export interface Row {
  key: string;
  kind: "heading" | "more" | "track" | "calls" | "counts" | "blocked" | "threads" | "heap";
  label: string;
  note?: string;
  track?: string;
  /** A task's row shows the goroutine that began it, for as long as the task lasted. */
  task?: Item;
  section?: Section;
  topPx: number;
  heightPx: number;
}

export interface Section {
  key: string;
  label: string;
  count: number;
  isOpen: boolean;
  limit: number;
  list?: "goroutines" | "tasks";
  name?: string;
}

export const firstItems = 50;
const mostItems = 10_000;

/** How many members a section lists. The URL has that for each one that was opened, lengthened or closed. */
export const limitParam = (key: string): string => `rows of ${key}`;

/** Small groups of the program's begin open. */
export function sectionsOf(report: Report, index: Index, params: URLSearchParams, search: string): Section[] {
  let room = 40;
  const sections: Omit<Section, "limit">[] = [
    { key: "processors", label: "Processors", count: index.processors.length, isOpen: index.processors.length <= 16 },
    { key: "threads", label: "Threads", count: index.threads.length, isOpen: false },
    ...(report.tasks ?? []).map(
      (t): Omit<Section, "limit"> => ({
        key: `task ${t.name}`,
        label: `Task ${t.name}`,
        count: t.count,
        isOpen: false,
        list: "tasks",
        name: t.name,
      }),
    ),
    ...(report.groups ?? []).map((g): Omit<Section, "limit"> => {
      const isOpen = !g.runtime && g.count <= room;
      room -= isOpen ? g.count : 0;
      return {
        key: `group ${g.name}`,
        label: shortName(g.name),
        count: g.count,
        isOpen,
        list: "goroutines",
        name: g.name,
      };
    }),
  ];
  return sections
    .filter((s) => s.count > 0 && (!s.list || s.key.toLowerCase().includes(search.toLowerCase())))
    .map((s) => {
      const limit = Math.min(mostItems, Number(params.get(limitParam(s.key)) ?? (s.isOpen ? firstItems : 0)));
      return { ...s, limit, isOpen: limit > 0 };
    });
}

/** The members of the open sections. One with too many lists those that live in the view. */
export function useMembers(sections: Section[], view: Stretch): Record<string, Items> {
  const [members, setMembers] = useState<Record<string, Items & { asked: string }>>({});
  const requests = JSON.stringify(
    sections
      .filter((s) => s.isOpen && s.list)
      .map(({ key, list, name, limit, count }) => [key, { list, name, limit, ...(count > limit && view) }]),
  );
  useEffect(() => {
    const batch = new AbortController();
    for (const [key, params] of JSON.parse(requests)) {
      const asked = JSON.stringify(params);
      ask("items", params, batch.signal).then(
        (items) =>
          setMembers((known) => (known[key]?.asked === asked ? known : { ...known, [key]: { ...items, asked } })),
        () => undefined, // the tracks fail too, and say why
      );
    }
    return () => batch.abort();
  }, [requests]);
  return members;
}

/** How much of its flame chart a goroutine shows until it is pinned. */
const firstLevels = 8;

export function rowsOf(
  sections: Section[],
  index: Index,
  members: Record<string, Items>,
  pinned: number[],
  callDepths: Record<string, number>,
): Row[] {
  const rows: Row[] = [];
  let topPx = 0;
  const add = (heightPx: number, row: Omit<Row, "topPx" | "heightPx">) => {
    rows.push({ ...row, topPx, heightPx });
    topPx += heightPx;
  };
  const track = (id: string, label: string, key = id) =>
    add(id.startsWith("g") && id !== "gc" ? 30 : 22, { key, kind: "track", track: id, label });
  const goroutine = (id: number, key: string, mostLevels: number) => {
    track(`g${id}`, `goroutine ${id}`, key);
    const depth = callDepths[id] ?? 0;
    const note = depth > mostLevels ? `search ${id} for all ${depth} levels` : undefined;
    if (depth > 0)
      add(levelPx * Math.min(depth, mostLevels) + 3, {
        key: `calls ${key}`,
        kind: "calls",
        track: `c${id}`,
        label: "calls",
        note,
      });
  };
  add(40, { key: "counts", kind: "counts", track: "goroutines", label: "Goroutines", note: "not blocked" });
  add(30, { key: "blocked", kind: "blocked", track: "goroutines", label: "Goroutines", note: "blocked" });
  add(26, { key: "thread count", kind: "threads", track: "goroutines", label: "Busy threads" });
  add(40, { key: "heap", kind: "heap", track: "heap", label: "Heap", note: "and its goal" });
  track("gc", "GC cycles");
  track("pauses", "World stopped");
  for (const id of pinned) goroutine(id, `pinned ${id}`, Number.POSITIVE_INFINITY);
  for (const section of sections) {
    const { key, list, isOpen } = section;
    add(24, { key, kind: "heading", label: section.label, note: count(section.count), section });
    if (!isOpen) continue;
    if (key === "processors") for (const id of index.processors) track(id, `processor ${id.slice(1)}`);
    if (key === "threads") for (const id of index.threads) track(id, `thread ${id.slice(1)}`);
    for (const item of members[key]?.items ?? []) {
      if (list === "goroutines") goroutine(item.id, `g${item.id}`, firstLevels);
      else
        add(30, {
          key: `${key} ${item.id}`,
          kind: "track",
          track: `g${item.goroutine}`,
          label: `task ${item.id}`,
          task: item,
        });
    }
    if (members[key]?.more) add(22, { key: `${key} more`, kind: "more", label: "more in this view…", section });
  }
  return rows;
}

/** A goroutine's own row, and failing that none. */
export const rowOfGoroutine = (rows: Row[], id: number | undefined): Row | undefined =>
  rows.find((row) => row.track === `g${id}` && !row.task);

/** The row that shows a track at a time. Many tasks may share a goroutine's, so one counts only if it is named. */
export const rowOfSpan = (rows: Row[], track: string | undefined, task: number): Row | undefined =>
  rows.find((row) => row.track === track && row.task?.id === task) ??
  rows.find((row) => row.track === track && !row.task);
