import { isExported } from "../api";
import { classOfState, type Part, partsOfStates } from "../classes";
import { bytes, count, duration, percent, plural } from "../format";
import type { Finding, Place, Report } from "../model";
import { PlaceName, Shares, Swatch } from "../parts/bars";
import { Card } from "../parts/notices";
import { Table } from "../parts/table";
import { linkTo, stretchText } from "../route";
import { linkOfFinding } from "../timeline/finding-link";
import { Minimap } from "../timeline/minimap";
import type { PageProps } from "./props";

export function OverviewPage({ report, whole, about, range }: PageProps) {
  const { processors: p, critical_path: path } = report;
  const allocated = report.memory?.allocated;
  const cpu =
    report.cpu?.functions.map((f) => ({ ...f, value: f.samples })) ??
    report.cpu_profile?.with_library.map((f) => ({ ...f, value: f.flat }));
  const notes = [...report.warnings, ...report.caveats.map((caveat) => caveat.text)];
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
      <section class="wide findings" aria-label="Findings">
        {report.findings.map((finding) => (
          <FindingCard key={finding.id} finding={finding} report={report} />
        ))}
        {report.findings.length === 0 && (
          <div class="card finding calm">
            <h2>Nothing stands out</h2>
            <p>
              {report.trace
                ? "None of the known problems shows. Below is where the time went."
                : "Most problems only show in an execution trace, which 'goscope run' records."}
            </p>
          </div>
        )}
      </section>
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
            most={6}
            rows={path.parts.filter((part) => part.time_ns >= path.duration_ns / 1000)}
            columns={[
              {
                title: "function",
                kind: "name",
                cell: (part) => <PlaceName place={part} href={linkTo("flame", { type: "critical", func: part.func })} />,
              },
              {
                title: "state",
                cell: (part) => (
                  <>
                    <Swatch color={classOfState(part.state)} />
                    {part.state}
                  </>
                ),
              },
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

function Figures({ report: { trace, gc, sched_latency, recording, stacks } }: { report: Report }) {
  const goroutines = trace?.goroutines ?? stacks?.goroutines;
  const figures = [
    ["Elapsed", trace && duration(trace.duration_ns)],
    ["Goroutines", goroutines && count(goroutines)],
    ["Wait for a processor, p99", sched_latency?.p99_ns && duration(sched_latency.p99_ns)],
    ["GC", gc && plural(gc.cycles, "cycle")],
    ["Paused", gc && duration(gc.stw_ns)],
    ["Peak heap", gc?.heap && bytes(gc.heap.peak_bytes)],
    ["Go", recording.go_version],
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

function FindingCard({ finding: f, report }: { finding: Finding; report: Report }) {
  const link = !isExported && linkOfFinding(f, report);
  return (
    <article class={`card finding ${f.severity}`}>
      <h2>
        {f.id} <span class="badge">{f.severity}</span>
        <small>
          {f.cost_ns && f.id !== "deadlock"
            ? f.cost_kind === "latency"
              ? `adds ${duration(f.cost_ns)} of latency`
              : `costs about ${duration(f.cost_ns)}`
            : ""}
        </small>
        {link && (
          <a class="button" href={link}>
            Show in the timeline
          </a>
        )}
      </h2>
      <p>{f.summary}</p>
      <dl>
        {f.culprit && (
          <>
            <dt>Culprit</dt>
            <dd>
              <PlaceName place={f.culprit} />
            </dd>
          </>
        )}
        <dt>Fix</dt>
        <dd>{f.advice}</dd>
        {f.symptoms && (
          <>
            <dt>Explains</dt>
            <dd>{f.symptoms.map((symptom) => symptom.id).join(", ")}</dd>
          </>
        )}
      </dl>
    </article>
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
        most={7}
        rows={rows}
        columns={[
          { title: "function", kind: "name", cell: (row) => <PlaceName place={row} href={linkTo("flame", { type, func: row.func })} /> },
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
