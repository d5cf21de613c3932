import { isExported, useAnswer } from "../api";
import { classOfState, partsOfBreakdown } from "../classes";
import { count, duration, plural } from "../format";
import type { Annotation, Bucket, Instance, Tail } from "../model";
import { Legend, PlaceName, StackedBar, Swatch } from "../parts/bars";
import { Card, Empty, NoTrace, Pending, TimelineLink } from "../parts/notices";
import { Table } from "../parts/table";
import { linkTo, linkWith, parseStretch, type Stretch, stretchText, timelineLink } from "../route";
import type { PageProps } from "./props";

type Named = Omit<Annotation, "kind"> & { kind: "task" | "region"; protocol?: string | undefined };

export function TasksPage({ report, params, range }: PageProps) {
  if (!report.tasks || !report.regions) return <NoTrace />;
  const all: Named[] = [
    ...report.tasks.map((a): Named => ({ ...a, kind: "task", protocol: a.kind })),
    ...report.regions.map((a): Named => ({ ...a, kind: "region" })),
  ];
  const chosen = all.find((a) => a.kind === params.get("kind") && a.name === params.get("name")) ?? all[0];
  if (!chosen) {
    return (
      <Empty why="The program served no requests, and marked no tasks or regions here">
        Wrap a request in <code>trace.NewTask</code> and its steps in <code>trace.WithRegion</code>, from{" "}
        <code>runtime/trace</code>, and record it again.
      </Empty>
    );
  }
  const lengths = parseStretch(params.get("lengths"));
  const percentile = (title: "p50" | "p90" | "p99" | "max") => ({
    title,
    value: (a: Named) => a[`${title}_ns`] ?? 0,
    cell: (a: Named) => `${a.at_least?.[title] ? "at least " : ""}${duration(a[`${title}_ns`])}`,
  });
  return (
    <div class="cards">
      <Card wide title="Tasks and regions" note="wall time of each">
        <Table
          most={8}
          rows={all}
          selected={(a) => a === chosen}
          columns={[
            { title: "kind", cell: (a) => a.protocol ?? a.kind },
            {
              title: "name",
              kind: "name",
              cell: (a) => (
                <a href={linkWith({ kind: a.kind, name: a.name, lengths: undefined })}>{a.name || "(unnamed)"}</a>
              ),
            },
            { title: "count", value: (a) => a.count, format: count },
            { title: "incomplete", value: (a) => a.incomplete, format: count },
            percentile("p50"),
            percentile("p90"),
            percentile("p99"),
            percentile("max"),
            {
              title: "time by state",
              kind: "bar",
              cell: (a) => a.states && <StackedBar parts={partsOfBreakdown(a.states)} />,
            },
          ]}
        />
        <Legend />
      </Card>
      {chosen.histogram && (
        <Card
          title={`Latency of ${chosen.name}`}
          note={
            <TimelineLink href={linkTo("flame", { type: "wall", [chosen.kind]: chosen.name })}>
              {isExported ? "" : "flame graph"}
            </TimelineLink>
          }
        >
          <Histogram buckets={chosen.histogram} chosen={lengths} />
        </Card>
      )}
      <RoundTrips of={chosen} />
      {chosen.tail && <TailCard tail={chosen.tail} />}
      {lengths ? (
        <InBucket of={chosen} lengths={lengths} range={range} />
      ) : (
        <Card wide title="Slowest">
          <Instances of={chosen} rows={chosen.slowest} />
        </Card>
      )}
    </div>
  );
}

function Histogram({ buckets, chosen }: { buckets: Bucket[]; chosen: Stretch | undefined }) {
  const most = Math.max(...buckets.map((bucket) => bucket.count));
  return (
    <div class="histogram">
      {buckets.map(({ from_ns: from, to_ns: to, count: n }) => (
        <a
          key={from}
          href={
            isExported || n === 0
              ? undefined
              : linkWith({ lengths: chosen?.from === from ? undefined : stretchText({ from, to }) })
          }
          class={chosen && chosen.from !== from ? "dim" : undefined}
          title={`${count(n)} from ${duration(from)} to below ${duration(to)}`}
        >
          <b>{n > 0 && count(n)}</b>
          <span class="fill-running" style={{ height: n > 0 ? `${Math.max(2, (120 * n) / most)}px` : "0" }} />
          <small>{duration(from).replace(/\.0+/, "")}</small>
        </a>
      ))}
    </div>
  );
}

function RoundTrips({ of }: { of: Named }) {
  if (!of.calls?.length) return null;
  return (
    <Card title="Round trips" note={of.handler && <PlaceName place={of.handler} />}>
      <Table
        most={5}
        rows={of.calls}
        columns={[
          { title: "function", kind: "name", cell: (call) => <PlaceName place={call} /> },
          { title: "to", cell: (call) => call.kind },
          { title: "for each", value: (call) => call.per_task, format: (n) => n.toFixed(1) },
          { title: "time", value: (call) => call.time_ns, format: duration },
        ]}
      />
    </Card>
  );
}

function TailCard({ tail }: { tail: Tail }) {
  const parts = (side: "slow_ns" | "typical_ns") =>
    tail.parts.map((p) => ({ label: `${p.state} in ${p.func}`, value: p[side], color: classOfState(p.state) }));
  return (
    <Card
      title="p99 against p50"
      note={`mean critical path of ${count(tail.slow_count)} slow and ${count(tail.typical_count)} typical`}
    >
      <div class="versus">
        <span>from p99 up</span>
        <StackedBar parts={parts("slow_ns")} />
        <b>{duration(tail.slow_ns)}</b>
        <span>around p50</span>
        <StackedBar parts={parts("typical_ns")} whole={tail.slow_ns} />
        <b>{duration(tail.typical_ns)}</b>
      </div>
      <Table
        most={5}
        rows={tail.parts}
        columns={[
          { title: "function", kind: "name", cell: (p) => <PlaceName place={p} /> },
          {
            title: "state",
            cell: (p) => (
              <>
                <Swatch color={classOfState(p.state)} />
                {p.state}
              </>
            ),
          },
          { title: "slow", value: (p) => p.slow_ns, format: duration },
          { title: "typical", value: (p) => p.typical_ns, format: duration },
          { title: "more", value: (p) => p.slow_ns - p.typical_ns, format: duration },
        ]}
      />
    </Card>
  );
}

function InBucket({ of, lengths, range }: { of: Named; lengths: Stretch; range: Stretch | undefined }) {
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
      wide
      title={`From ${duration(lengths.from)} to below ${duration(lengths.to)}`}
      note={rows && `${value?.more ? "the first " : ""}${plural(rows.length, of.kind)}`}
    >
      {rows ? <Instances of={of} rows={rows} /> : <Pending error={error} doing="Searching" />}
    </Card>
  );
}

function Instances({ of, rows }: { of: Named; rows: Instance[] }) {
  const linkOf = (i: Instance) =>
    timelineLink(
      { from: i.start_ns, to: i.start_ns + i.duration_ns },
      { pin: i.goroutine, path: of.kind === "task" && !i.incomplete ? `task${i.task}` : undefined },
    );
  return (
    <Table<Instance>
      most={20}
      rows={rows}
      columns={[
        {
          title: "duration",
          value: (i) => i.duration_ns,
          cell: (i) => (
            <TimelineLink href={linkOf(i)}>
              {i.incomplete && "at least "}
              {duration(i.duration_ns)}
            </TimelineLink>
          ),
        },
        { title: "start", value: (i) => i.start_ns, format: duration },
        { title: "goroutine", value: (i) => i.goroutine, format: String },
        { title: "task", value: (i) => i.task ?? 0, format: (id) => String(id || "–") },
        {
          title: "time by state",
          kind: "bar",
          cell: (i) => i.states && <StackedBar parts={partsOfBreakdown(i.states)} />,
        },
        {
          title: "logs",
          kind: "name",
          cell: (i) =>
            i.logs?.map((log) => (
              <div key={log.time_ns}>
                <small>
                  +{duration(log.time_ns - i.start_ns)} {log.category}
                </small>{" "}
                {log.category === "otel.span" && i.trace_id ? (
                  <TimelineLink href={linkTo("request", { trace: i.trace_id })}>{i.trace_id}</TimelineLink>
                ) : (
                  log.message
                )}
              </div>
            )),
        },
      ]}
    />
  );
}
