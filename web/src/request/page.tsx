import { useEffect, useRef } from "preact/hooks";
import { useAnswer } from "../api";
import { partsOfBreakdown, partsOfStates } from "../classes";
import { duration, percent, plural } from "../format";
import type { About, Report, Request, RequestRecording } from "../model";
import type { PageProps } from "../pages/props";
import { Legend, PlaceName, Shares, StackedBar, State } from "../parts/bars";
import { Card, Empty, Pending } from "../parts/notices";
import { Table } from "../parts/table";
import { change, linkWith } from "../route";
import { Waterfall } from "./waterfall";

export function RequestPage({ params, whole, about }: PageProps) {
  const id = params.get("trace") ?? "";
  const { value, error } = useAnswer("request", id ? { trace: id } : undefined);
  return (
    <div class="cards">
      <IDForm id={id} recordings={about.recordings.length} />
      {!id ? (
        <Slowest report={whole} />
      ) : value?.request ? (
        <Found about={about} request={value.request} warnings={value.warnings ?? []} />
      ) : (
        <div class="wide">
          <Pending error={value?.missing ?? error} doing="Searching" />
        </div>
      )}
    </div>
  );
}

function IDForm({ id, recordings }: { id: string; recordings: number }) {
  const box = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (box.current) box.current.value = id;
    if (!id) box.current?.focus();
  }, [id]);
  const submit = (e: Event) => {
    e.preventDefault();
    change({ trace: box.current?.value.trim() || undefined });
  };
  return (
    <form class="toolbar wide trace-id" onSubmit={submit}>
      <input
        type="search"
        ref={box}
        aria-label="Trace id"
        placeholder="Paste a trace id or a traceparent"
        spellcheck={false}
      />
      <button type="submit">Find</button>
      <small>in {plural(recordings, "recording")}</small>
    </form>
  );
}

function Slowest({ report }: { report: Report }) {
  const spans = (report.tasks ?? [])
    .flatMap(({ name, slowest }) => slowest.map((instance) => ({ ...instance, name })))
    .filter((span) => span.trace_id)
    .sort((a, b) => b.duration_ns - a.duration_ns);
  const rows = spans.filter((span, i) => spans.findIndex((other) => other.trace_id === span.trace_id) === i);
  if (rows.length === 0) {
    return (
      <div class="wide">
        <Empty why="This recording has no spans of a distributed trace">
          Wrap the OpenTelemetry provider with <code>otelbridge.Wrap</code>, from{" "}
          <code>github.com/goscope/goscope/otelbridge</code>, and record each service again.
        </Empty>
      </div>
    );
  }
  return (
    <Card
      wide
      title="Slowest requests"
      note={`by their longest span in ${report.recording?.service ?? report.recording?.path}`}
    >
      <Table
        name="slowest"
        most={20}
        rows={rows}
        columns={[
          {
            title: "trace id",
            cell: (s) => (
              <a class="place" href={linkWith({ trace: s.trace_id })}>
                {s.trace_id}
              </a>
            ),
          },
          { title: "span", kind: "name", cell: (s) => s.name },
          {
            title: "time",
            value: (s) => s.duration_ns,
            cell: (s) => `${s.incomplete ? "at least " : ""}${duration(s.duration_ns)}`,
          },
          {
            title: "time by state",
            kind: "bar",
            cell: (s) => s.states && <StackedBar parts={partsOfBreakdown(s.states)} />,
          },
        ]}
      />
      <Legend />
    </Card>
  );
}

function alignmentOf({ aligned_by, shift_ns }: RequestRecording): string {
  if (aligned_by === "clock") return "its wall clock";
  if (aligned_by === "nothing") return "nothing: it has no wall clock";
  return shift_ns
    ? `its calls, ${duration(Math.abs(shift_ns))} ${shift_ns < 0 ? "earlier" : "later"} than its clock says`
    : "its calls";
}

function Found({ about, request, warnings }: { about: About; request: Request; warnings: string[] }) {
  const { duration_ns: whole, critical_path: path } = request;
  const began = request.start ? `, from ${request.start.replace(/T(.{8}(\.\d{1,3})?).*/, " $1 UTC")}` : "";
  const services = Object.entries(path.services_ns).sort(([, a], [, b]) => b - a);
  return (
    <>
      <Card
        wide
        title={`Request ${request.trace_id}`}
        note={`${request.incomplete ? "at least " : ""}${duration(whole)}${began}`}
      >
        <Shares parts={partsOfStates(path.states_ns)} />
        <p class="legend">
          {services.map(([service, ns]) => (
            <span key={service}>
              {service} <b>{percent(ns, whole)}</b>
            </span>
          ))}
        </p>
        {warnings.length > 0 && (
          <ul class="note" aria-label="Warnings">
            {warnings.map((warning) => (
              <li key={warning}>{warning}</li>
            ))}
          </ul>
        )}
      </Card>
      <Card wide title="Spans" note="the critical path is in colour; a span or a step opens the timeline">
        <Waterfall request={request} about={about} />
      </Card>
      <Card wide title="Critical path" note="by what the request was waiting for or doing">
        <Table
          name="path"
          most={10}
          rows={path.parts}
          columns={[
            { title: "time", value: (p) => p.time_ns, format: duration },
            { title: "share", value: (p) => p.time_ns, format: (ns) => percent(ns, whole) },
            { title: "state", cell: (p) => <State state={p.state} /> },
            { title: "service", cell: (p) => p.service },
            { title: "span", cell: (p) => p.span },
            {
              title: "function",
              kind: "name",
              cell: (p) => (
                <>
                  {p.rough && "~"}
                  <PlaceName place={p} />
                </>
              ),
            },
          ]}
        />
        {path.parts.some((p) => p.rough) && (
          <p class="legend">
            ~ Too few CPU samples to say where the span ran: the time may belong to another function.
          </p>
        )}
      </Card>
      <Card wide title="Recordings">
        <Table
          name="recordings"
          rows={request.recordings}
          columns={[
            { title: "service", cell: (r) => r.service },
            { title: "host", cell: (r) => r.host ?? "–" },
            { title: "aligned by", cell: alignmentOf },
            { title: "path", kind: "name", cell: (r) => r.path },
          ]}
        />
      </Card>
    </>
  );
}
