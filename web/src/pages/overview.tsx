import { isExported } from "../api";
import { type Part, partsOfStates } from "../classes";
import { bytes, count, duration, percent, plural } from "../format";
import type { Place, Report } from "../model";
import { PlaceName, Shares, State } from "../parts/bars";
import { Card } from "../parts/notices";
import { Table } from "../parts/table";
import { linkTo, stretchText } from "../route";
import { Endpoints } from "../tasks/endpoints";
import { Minimap } from "../timeline/minimap";
import { AnswerCard, Findings } from "../verdict/cards";
import { linkOfHolder } from "../verdict/links";
import type { PageProps } from "./props";

export function OverviewPage({ report, whole, about, range }: PageProps) {
  const { processors: p, critical_path: path } = report;
  const { allocated, holders } = report.memory ?? {};
  const cpu =
    report.cpu?.functions.map((f) => ({ ...f, value: f.samples })) ??
    report.cpu_profile?.with_library.map((f) => ({ ...f, value: f.flat }));
  const notes = [...report.warnings, ...(report.caveats ?? []).map((caveat) => caveat.text)].filter(
    (note) => !about.damaged.includes(note),
  );
  const capacity: Part[] = p
    ? [
        { label: "program", value: p.program_ns, color: "running" },
        { label: "GC", value: p.gc_ns, color: "gc" },
        { label: "system calls", value: p.syscall_ns, color: "syscall" },
        { label: "runtime", value: p.runtime_ns, color: "sync" },
        { label: "idle", value: p.idle_ns, color: "resting" },
      ]
    : [];
  return (
    <div class="cards">
      <Figures report={report} />
      {report.answer && <AnswerCard answer={report.answer} about={about} />}
      <Findings report={report} about={about} />
      {report.tasks?.some((task) => task.request) && <Endpoints report={report} />}
      {p && (
        <Card
          wide
          title="Processors"
          note={`${p.mean_busy.toFixed(2)} of ${p.gomaxprocs} busy${isExported ? "" : "; drag to open that time"}`}
        >
          <Minimap
            report={whole}
            shown={range}
            onChoose={(stretch) => isExported || location.assign(linkTo("timeline", { view: stretchText(stretch) }))}
          />
          <Shares parts={capacity} />
        </Card>
      )}
      {path && (
        <Card title="Critical path" note="the elapsed time, by what held things up">
          <Shares parts={partsOfStates(path.states_ns)} />
          <Table
            name="path"
            most={6}
            rows={path.parts.filter((part) => part.time_ns >= path.duration_ns / 1000)}
            columns={[
              {
                title: "function",
                kind: "name",
                cell: (part) => (
                  <PlaceName place={part} href={linkTo("flame", { type: "critical", func: part.func })} />
                ),
              },
              { title: "state", cell: (part) => <State state={part.state} /> },
              { title: "time", value: (part) => part.time_ns, format: duration },
              { title: "share", value: (part) => part.time_ns, format: (ns) => percent(ns, path.duration_ns) },
            ]}
          />
        </Card>
      )}
      {cpu && cpu.length > 0 && (
        <Top
          title="CPU"
          type="cpu"
          rows={cpu}
          total={report.cpu?.samples ?? report.cpu_profile?.total ?? 0}
          note="with the Go library code each calls"
        />
      )}
      {allocated && allocated.bytes > 0 && (
        <Top
          title="Allocations"
          type="allocs"
          rows={allocated.by_bytes.map((site) => ({ ...site, value: site.bytes }))}
          total={allocated.bytes}
          note={bytes(allocated.bytes)}
        />
      )}
      {holders && holders.length > 0 && (
        <Card title="Holders" note={<a href={linkTo("flame", { type: "retained" })}>flame graph</a>}>
          <Table
            name="holders"
            most={5}
            rows={holders}
            columns={[
              { title: "held by", kind: "name", cell: (h) => <a href={linkOfHolder(h.path)}>{h.path}</a> },
              { title: "in use", value: (h) => h.bytes, format: bytes },
            ]}
          />
        </Card>
      )}
      {!report.trace && about.profiles.length > 0 && (
        <Card title="Profiles">
          <p class="legend">
            {about.profiles.map((type) => (
              <a key={type} href={linkTo("flame", { type })}>
                {type}
              </a>
            ))}
          </p>
        </Card>
      )}
      {notes.length > 0 && (
        <Card title="Keep in mind">
          <ul>
            {notes.map((note) => (
              <li key={note}>{note}</li>
            ))}
          </ul>
        </Card>
      )}
    </div>
  );
}

function Figures({ report: { trace, gc, sched_latency, recording, stacks, leaks } }: { report: Report }) {
  const goroutines = trace?.goroutines ?? stacks?.goroutines;
  const figures = [
    ["Elapsed", trace && duration(trace.duration_ns)],
    ["Goroutines", goroutines && count(goroutines)],
    ["Leaked", leaks?.goroutines && count(leaks.goroutines)],
    ["Wait for a processor, p99", sched_latency?.p99_ns && duration(sched_latency.p99_ns)],
    ["GC", gc && plural(gc.cycles, "cycle")],
    ["Paused", gc && duration(gc.stw_ns)],
    ["Peak heap", gc?.heap && bytes(gc.heap.peak_bytes)],
    ["Go", recording?.go_version],
  ];
  return (
    <dl class="figures wide">
      {figures.map(([name, value]) =>
        value ? (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ) : null,
      )}
    </dl>
  );
}

function Top({
  title,
  note,
  type,
  rows,
  total,
}: {
  title: string;
  note: string;
  type: string;
  rows: (Place & { value: number })[];
  total: number;
}) {
  return (
    <Card title={title} note={note}>
      <Table
        name={type}
        most={7}
        rows={rows}
        columns={[
          {
            title: "function",
            kind: "name",
            cell: (row) => <PlaceName place={row} href={linkTo("flame", { type, func: row.func })} />,
          },
          {
            title: "",
            kind: "bar",
            cell: (row) => (
              <div class="bar">
                <span class="fill-running" style={{ width: `${(100 * row.value) / total}%` }} />
              </div>
            ),
          },
          { title: "share", value: (row) => row.value, format: (value) => percent(value, total) },
        ]}
      />
    </Card>
  );
}
