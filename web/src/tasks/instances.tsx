import { useAnswer } from "../api";
import { partsOfBreakdown } from "../classes";
import { count, duration, plural } from "../format";
import type { Annotation, Instance } from "../model";
import { StackedBar } from "../parts/bars";
import { Card, LiveLink, Pending } from "../parts/notices";
import { type Column, Table } from "../parts/table";
import { linkTo, type Stretch, taskLink, timelineLink } from "../route";

export type Named = Omit<Annotation, "kind"> & { kind: "task" | "region"; protocol?: string | undefined };

export function InBucket({ of, lengths, range }: { of: Named; lengths: Stretch; range: Stretch | undefined }) {
  const { value, error } = useAnswer("items", {
    list: `${of.kind}s`,
    name: of.name,
    at_least: lengths.from,
    below: lengths.to,
    limit: 500,
    ...range,
  });
  const rows = value?.items
    .filter((item) => !range || (item.start_ns >= range.from && item.end_ns <= range.to))
    .map(
      (item) =>
        of.slowest.find((slow) => slow.start_ns === item.start_ns) ?? {
          ...item,
          task: item.id,
          duration_ns: item.end_ns - item.start_ns,
        },
    );
  return (
    <Card
      title={`From ${duration(lengths.from)} to below ${duration(lengths.to)}`}
      note={rows && `${value?.more ? "the first " : ""}${plural(rows.length, of.kind)}`}
    >
      {rows ? <Instances of={of} rows={rows} /> : <Pending error={error} doing="Searching" />}
    </Card>
  );
}

export function Instances({ of, rows }: { of: Named; rows: Instance[] }) {
  const linkOf = (i: Instance) =>
    of.kind === "task" && !i.incomplete
      ? taskLink(i.task)
      : timelineLink({ from: i.start_ns, to: i.start_ns + i.duration_ns }, { pin: i.goroutine });
  const last: Column<Instance> = rows.some((i) => i.logs)
    ? { title: "logs", kind: "name", cell: (i) => <Logs of={i} /> }
    : {
        title: "time by state",
        kind: "bar",
        cell: (i) => i.states && <StackedBar parts={partsOfBreakdown(i.states)} />,
      };
  return (
    <Table<Instance>
      name="instances"
      most={6}
      rows={rows}
      columns={[
        {
          title: "duration",
          value: (i) => i.duration_ns,
          cell: (i) => (
            <LiveLink href={linkOf(i)}>
              {i.incomplete && "at least "}
              {duration(i.duration_ns)}
            </LiveLink>
          ),
        },
        { title: "start", value: (i) => i.start_ns, format: duration },
        { title: "goroutine", value: (i) => i.goroutine, format: String },
        last,
      ]}
    />
  );
}

export function Logs({ of: i }: { of: Instance }) {
  return (
    <div class="logs">
      {i.logs?.map((log) => (
        <div key={log.time_ns}>
          <small>
            +{duration(log.time_ns - i.start_ns)} {log.category}
          </small>{" "}
          {log.category === "otel.span" && i.trace_id ? (
            <LiveLink href={linkTo("request", { trace: i.trace_id })}>{i.trace_id}</LiveLink>
          ) : (
            log.message.trim() || <small>(no message)</small>
          )}
        </div>
      ))}
      {i.more_logs && <small>and {count(i.more_logs)} more, which the timeline and the search have</small>}
    </div>
  );
}
