import { classOfState } from "../classes";
import { duration, shortName } from "../format";
import type { About, Request, RequestSpan, RequestStep } from "../model";
import { Table } from "../parts/table";
import { Track } from "../parts/track";
import { likenessLink, timelineLink } from "../route";

const deepestIndent = 12;

/** A link to a span, or to a step of it, on the timeline of the recording that has it. */
function linkInto(about: About, request: Request, span: RequestSpan, step?: RequestStep): string {
  const recording = request.recordings[span.recording];
  const from = (step ?? span).start_ns - (recording?.start_ns ?? 0);
  const stretch = { from, to: from + (step?.time_ns ?? span.duration_ns) };
  const changes = {
    rec: about.recordings.length > 1 ? about.recordings[recording?.index ?? 0] : undefined,
    range: undefined,
    pin: span.goroutine,
    path: span.cut ? undefined : `task${span.task}`,
  };
  // A step may be on another goroutine than the span's own.
  return step?.file ? likenessLink(stretch, { func: step.func }, changes) : timelineLink(stretch, changes);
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
export function Waterfall({ request, about }: { request: Request; about: About }) {
  const steps = new Map<string, RequestStep[]>();
  for (const step of request.critical_path.longest_steps)
    steps.set(step.span_id, [...(steps.get(step.span_id) ?? []), step]);
  const track = (span: RequestSpan) => (
    <Track
      axis={{ from: 0, to: request.duration_ns }}
      extent={{ from: span.start_ns, to: span.start_ns + span.duration_ns }}
      pieces={(steps.get(span.span_id) ?? []).map((step) => ({
        from: step.start_ns,
        to: step.start_ns + step.time_ns,
        color: classOfState(step.state),
        title: describe(step),
        href: linkInto(about, request, span, step),
      }))}
    />
  );
  return (
    <div class="waterfall">
      <Table
        name="spans"
        most={100}
        rows={request.spans}
        columns={[
          { title: "service", cell: (s) => s.service },
          {
            title: "span",
            kind: "name",
            cell: (s) => (
              <div style={{ paddingLeft: `${Math.min(s.depth, deepestIndent)}em` }}>
                <a href={linkInto(about, request, s)} title={s.name}>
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
