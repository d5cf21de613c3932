import type { Part } from "../classes";
import { count, duration, plural } from "../format";
import type { Timed } from "../model";
import { PlaceName, StackedBar, Swatch } from "../parts/bars";
import { TextBox } from "../parts/inputs";
import { Card, Empty, LiveLink } from "../parts/notices";
import { type Column, Table } from "../parts/table";
import { likenessLink, linkTo } from "../route";
import type { PageProps } from "./props";

const states = [
  { field: "exec_ns", label: "running", color: "running" },
  { field: "sched_wait_ns", label: "runnable", color: "runnable" },
  { field: "syscall_ns", label: "system call", color: "syscall" },
  { field: "blocked_ns", label: "blocked", color: "resting" },
] as const;

const partsOf = (f: Timed): Part[] => states.map(({ field, label, color }) => ({ label, color, value: f[field] ?? 0 }));
const sum = (f: Timed, ns: number | undefined) => (f.too_small ? "~" : "") + duration(ns);
const single = (f: Timed, ns: number | undefined) =>
  (ns !== undefined && ns < f.probes_ns / f.count ? "~" : "") + duration(ns);

function timeColumn(title: "self" | "total" | "p50" | "p99", text: typeof sum): Column<Timed> {
  return { title, value: (f) => f[`${title}_ns`] ?? 0, cell: (f) => text(f, f[`${title}_ns`]) };
}

const unreturned: Column<Timed> = { title: "never returned", value: (f) => f.incomplete, format: count };

function Slowest({ of }: { of: Timed }) {
  const slowest = of.slowest?.[0];
  const ns = of.max_ns;
  if (!slowest || !ns) return <>{single(of, ns)}</>;
  const stretch = { from: slowest.start_ns, to: slowest.start_ns + ns };
  const href = likenessLink(stretch, { caller: slowest.goroutine, func: of.func }, { pin: slowest.goroutine });
  return <LiveLink href={href}>{single(of, ns)}</LiveLink>;
}

export function CallsPage({ report, params }: PageProps) {
  const { calls } = report;
  if (!calls)
    return (
      <Empty why="The input has no traced calls">
        Record them with <code>goscope run -calls main ./your/program</code>.
      </Empty>
    );
  const search = (params.get("search") ?? "").toLowerCase();
  const total = calls.reduce((n, f) => n + f.count, 0);
  const probe = duration(report.call_probe_ns);
  return (
    <div class="cards">
      <div class="toolbar wide">
        <TextBox name="search" label="Search functions" />
        <a href={linkTo("flame", { type: "calls" })}>call tree</a>
      </div>
      <Card
        wide
        title={`${plural(total, "call")} of ${plural(calls.length, "function")}`}
        note={`time summed over goroutines and the whole recording, less ${probe} a call for the probes`}
      >
        <Table<Timed>
          name="calls"
          rows={calls.filter((f) => f.func.toLowerCase().includes(search))}
          columns={[
            {
              title: "function",
              kind: "name",
              cell: (f) => <PlaceName place={f} href={linkTo("flame", { type: "calls", func: f.func })} />,
            },
            { title: "calls", value: (f) => f.count, format: count },
            ...(calls.some((f) => f.incomplete > 0) ? [unreturned] : []),
            timeColumn("self", sum),
            timeColumn("total", sum),
            timeColumn("p50", single),
            timeColumn("p99", single),
            { title: "slowest", value: (f) => f.max_ns ?? 0, cell: (f) => <Slowest of={f} /> },
            {
              title: "total by state",
              kind: "bar",
              cell: (f) => !!f.total_ns && !f.too_small && <StackedBar parts={partsOf(f)} />,
            },
          ]}
        />
        <p class="legend">
          {states.map(({ label, color }) => (
            <span key={label}>
              <Swatch color={color} />
              {label}
            </span>
          ))}
          <span>~ too small to time: less than its probes took. Counts are exact.</span>
        </p>
      </Card>
    </div>
  );
}
