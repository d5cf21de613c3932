import { classOfState } from "../classes";
import { duration, shortName } from "../format";
import type { Request, RequestSpan, RequestStep } from "../model";
import { Table } from "../parts/table";
import { timelineLink } from "../route";

const deepestIndent = 12;

/** A link to a stretch of the request, on the timeline of the recording that has the span. */
function linkInto(request: Request, span: RequestSpan, from: number, length: number): string {
  const recording = request.recordings[span.recording];
  const start = from - (recording?.start_ns ?? 0);
  return timelineLink(
    { from: start, to: start + length },
    {
      rec: recording?.index || undefined,
      range: undefined,
      pin: span.goroutine,
      path: span.cut ? undefined : `task${span.task}`,
    },
  );
}

function remarksOn(span: RequestSpan, request: Request): string[] {
  const matters = (ns = 0) => ns >= Math.max(1e6, request.duration_ns / 100);
  return [
    span.cut && `cut by the ${span.cut} of its recording`,
    matters(span.queued_ns) && `arrived ${duration(span.queued_ns)} before it began`,
    matters(span.unrecorded_ns) && `waits ${duration(span.unrecorded_ns)} for something in no recording`,
    span.depth === 0 && span !== request.spans[0] && "its parent is in no recording",
  ].filter((remark) => typeof remark === "string");
}

/** Each span as a line on one axis of time, with the steps of the critical path that are its own. */
export function Waterfall({ request }: { request: Request }) {
  const steps = new Map<string, RequestStep[]>();
  for (const step of request.critical_path.longest_steps)
    steps.set(step.span_id, [...(steps.get(step.span_id) ?? []), step]);
  const share = (ns: number) => `${(100 * ns) / Math.max(1, request.duration_ns)}%`;
  const box = (start: number, length: number) => ({ left: share(start), width: share(length) });
  const track = (span: RequestSpan) => (
    <div class="track">
      <span class="extent" style={box(span.start_ns, span.duration_ns)} />
      {steps.get(span.span_id)?.map((step) => (
        <a
          key={step.start_ns}
          class={`fill-${classOfState(step.state)}`}
          style={box(step.start_ns, step.time_ns)}
          href={linkInto(request, span, step.start_ns, step.time_ns)}
          title={describe(step)}
          tabIndex={-1}
        >
          <span hidden>{step.state}</span>
        </a>
      ))}
    </div>
  );
  return (
    <div class="waterfall">
      <Table
        most={100}
        rows={request.spans}
        columns={[
          { title: "service", cell: (s) => s.service },
          {
            title: "span",
            kind: "name",
            cell: (s) => (
              <div style={{ paddingLeft: `${Math.min(s.depth, deepestIndent)}em` }}>
                <a href={linkInto(request, s, s.start_ns, s.duration_ns)} title={s.name}>
                  {s.name || "(unnamed)"}
                </a>
                <small>{remarksOn(s, request).join("; ")}</small>
              </div>
            ),
          },
          { title: "start", value: (s) => s.start_ns, format: duration },
          {
            title: "time",
            value: (s) => s.duration_ns,
            cell: (s) => `${s.cut ? "at least " : ""}${duration(s.duration_ns)}`,
          },
          { title: "on path", value: (s) => s.path_ns, format: (ns) => duration(ns || undefined) },
          { title: `0 to ${duration(request.duration_ns)}`, kind: "bar", cell: track },
        ]}
      />
    </div>
  );
}

function describe(step: RequestStep): string {
  return `${step.state} for ${duration(step.time_ns)} ${step.rough ? "perhaps " : ""}in ${shortName(step.func)}`;
}
