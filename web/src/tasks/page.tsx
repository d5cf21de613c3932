import { isExported } from "../api";
import { classOfState, partsOfBreakdown } from "../classes";
import { count, duration } from "../format";
import type { Bucket, Tail } from "../model";
import type { PageProps } from "../pages/props";
import { Legend, PlaceName, StackedBar, State } from "../parts/bars";
import { Card, Empty, LiveLink, NoTrace } from "../parts/notices";
import { Table } from "../parts/table";
import { linkTo, linkWith, parseStretch, type Stretch, stretchText } from "../route";
import { percentile } from "./endpoints";
import { InBucket, Instances, type Named } from "./instances";

export function TasksPage({ report, params, range, about }: PageProps) {
  if (!report.tasks || !report.regions) return <NoTrace about={about} />;
  const all: Named[] = [
    ...report.tasks.map((a): Named => ({ ...a, kind: "task", protocol: a.kind })),
    ...report.regions.map((a): Named => ({ ...a, kind: "region" })),
  ];
  const chosen = params.has("name")
    ? all.find((a) => a.kind === params.get("kind") && a.name === params.get("name"))
    : all[0];
  if (!chosen && all.length > 0) {
    return (
      <Empty why={`There is no ${params.get("name")} ${range ? "in this range" : "here"}`}>
        <a href={linkTo("tasks")}>Show those that there are</a>
      </Empty>
    );
  }
  if (!chosen) {
    return (
      <Empty why="The program served no requests, and marked no tasks or regions here">
        Wrap a request in <code>trace.NewTask</code> and its steps in <code>trace.WithRegion</code>, from{" "}
        <code>runtime/trace</code>, and record it again.
      </Empty>
    );
  }
  const lengths = parseStretch(params.get("lengths"));
  return (
    <div class="cards">
      <Card wide title="Tasks and regions" note="wall time of each">
        <Table<Named>
          name="tasks"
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
            <LiveLink href={linkTo("flame", { type: "wall", [chosen.kind]: chosen.name })}>
              {isExported ? "" : "flame graph"}
            </LiveLink>
          }
        >
          <Histogram buckets={chosen.histogram} chosen={lengths} />
        </Card>
      )}
      {lengths ? (
        <InBucket of={chosen} lengths={lengths} range={range} />
      ) : (
        <Card title="Slowest">
          <Instances of={chosen} rows={chosen.slowest} />
        </Card>
      )}
      <RoundTrips of={chosen} />
      {chosen.tail && <TailCard tail={chosen.tail} />}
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
        name="trips"
        most={5}
        rows={of.calls}
        columns={[
          { title: "function", kind: "name", cell: (call) => <PlaceName place={call} /> },
          { title: "to", cell: (call) => call.kind },
          {
            title: "for each",
            value: (call) => call.per_task,
            format: (n) => (n < 0.1 ? n.toPrecision(1) : n.toFixed(1)),
          },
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
        name="tail"
        most={5}
        rows={tail.parts}
        columns={[
          { title: "function", kind: "name", cell: (p) => <PlaceName place={p} /> },
          { title: "state", cell: (p) => <State state={p.state} /> },
          { title: "slow", value: (p) => p.slow_ns, format: duration },
          { title: "typical", value: (p) => p.typical_ns, format: duration },
          { title: "more", value: (p) => p.slow_ns - p.typical_ns, format: duration },
        ]}
      />
    </Card>
  );
}
