import { isExported, useAnswer } from "../api";
import { bytes, count, duration, inUnit, percent, plural } from "../format";
import type { About, GC, Line } from "../model";
import { PlaceName } from "../parts/bars";
import { Chart } from "../parts/chart";
import { Checkbox, TextBox } from "../parts/inputs";
import { Absent, Card, LiveLink, Pending } from "../parts/notices";
import { Table } from "../parts/table";
import { change, type Stretch, timelineLink } from "../route";
import type { PageProps } from "./props";

const costs = { stw: "pauses", background: "background workers", assist: "assists", sweep: "sweeping" };

export function GCPage({ report, whole, params, range, about }: PageProps) {
  const { gc } = report;
  const counted = params.get("mmu")?.split(",");
  const recounted = useAnswer("report", counted && { mmu: counted.join(), ...range });
  const mmu = counted ? recounted.value?.gc?.mmu : gc?.mmu;
  const steps = gc?.heap?.timeline;
  const tracedNs = report.trace?.duration_ns ?? 0;
  return (
    <div class="cards">
      {gc && (
        <Card title="Minimum mutator utilization" note="the least share that the program had in any window">
          {!isExported && <Costs counted={counted ?? gc.mmu_counts} />}
          {mmu ? <Utilization mmu={mmu} /> : <Pending error={recounted.error} doing="Analysing" />}
        </Card>
      )}
      {gc && (
        <Card
          title="Heap and pauses"
          note={`${plural(gc.cycles, "cycle")}, under way for ${percent(gc.active_ns, tracedNs)} of the time`}
        >
          {steps && (
            <Chart
              xs={steps.map((step) => step.start_ns)}
              formatX={duration}
              formatY={bytes}
              curves={[
                { label: "heap", color: "running", ys: steps.map((step) => step.heap_bytes ?? 0) },
                ...(steps.some((step) => step.goal_bytes)
                  ? [
                      {
                        label: "goal (dashed)",
                        color: "gc" as const,
                        dashed: true,
                        ys: steps.map((step) => step.goal_bytes ?? 0),
                      },
                    ]
                  : []),
              ]}
            />
          )}
          <Table
            name="pauses"
            rows={gc.pauses}
            columns={[
              { title: "paused for", cell: (p) => p.reason },
              { title: "count", value: (p) => p.count, format: count },
              { title: "total", value: (p) => p.total_ns ?? 0, format: duration },
              { title: "p50", value: (p) => p.p50_ns ?? 0, format: duration },
              {
                title: "longest",
                value: (p) => p.max_ns ?? 0,
                cell: (p) => (
                  <LiveLink href={timelineLink({ from: p.longest_start_ns, to: p.longest_start_ns + (p.max_ns ?? 0) })}>
                    {duration(p.max_ns)}
                  </LiveLink>
                ),
              },
              { title: "by", kind: "name", cell: (p) => p.longest_by && <PlaceName place={p.longest_by} /> },
            ]}
          />
        </Card>
      )}
      <Metrics
        params={params}
        about={about}
        traced={whole.trace && (range ?? { from: 0, to: whole.trace.duration_ns })}
      />
    </div>
  );
}

function Costs({ counted }: { counted: string[] }) {
  const toggle = (cost: string) =>
    change({
      mmu: Object.keys(costs)
        .filter((c) => counted.includes(c) !== (c === cost))
        .join(),
    });
  return (
    <p class="legend">
      {Object.entries(costs).map(([cost, label]) => (
        <label key={cost}>
          <input
            type="checkbox"
            checked={counted.includes(cost)}
            disabled={counted.join() === cost}
            onChange={() => toggle(cost)}
          />{" "}
          {label}
        </label>
      ))}
    </p>
  );
}

function Utilization({ mmu }: { mmu: GC["mmu"] }) {
  return (
    <>
      <Chart
        top={1}
        xs={mmu.map((p) => Math.log10(p.window_ns))}
        formatX={(x) => duration(10 ** x)}
        formatY={(y) => percent(y, 1)}
        curves={[{ label: "utilization", color: "running", ys: mmu.map((p) => p.utilization) }]}
      />
      <p class="legend">
        <span>Worst windows:</span>
        {mmu.map((p) => (
          <LiveLink
            key={p.window_ns}
            href={timelineLink({ from: p.worst_start_ns, to: p.worst_start_ns + p.window_ns })}
          >
            {duration(p.window_ns).replace(/\.0+/, "")} <b>{percent(p.utilization, 1)}</b>
          </LiveLink>
        ))}
      </p>
    </>
  );
}

const leading = [
  "/sched/goroutines:",
  "/gc/heap/live:",
  "/memory/classes/total:",
  "/sched/latencies p99:",
  "/gc/heap/allocs:bytes",
  "/sync/mutex/wait/total:",
];

function Metrics({ params, about, traced }: { params: URLSearchParams; about: About; traced?: Stretch }) {
  const { value: lines, error } = useAnswer("metrics", {});
  const search = params.get("search")?.toLowerCase() ?? "";
  const withConstant = params.has("constant");
  if (!lines)
    return (
      <div class="wide">
        <Pending error={error} doing="Reading the metrics" />
      </div>
    );
  if (lines.length === 0) {
    return (
      <div class="wide">
        <Absent what="runtime metrics" about={about}>
          <code>goscope run</code> records them. For <code>goscope attach</code>, the server must mount the handler of
          the record module.
        </Absent>
      </div>
    );
  }
  const rank = (line: Line) =>
    (leading.findIndex((prefix) => line.name.startsWith(prefix)) + leading.length + 1) % (leading.length + 1);
  const shown = lines
    .filter(
      (line) =>
        `${line.name} ${line.metric}`.toLowerCase().includes(search) &&
        (withConstant || search !== "" || line.values.some((value) => value !== line.values[0])),
    )
    .sort((a, b) => rank(a) - rank(b));
  const times = lines.flatMap((line) => [line.times_ns[0] ?? 0, line.times_ns.at(-1) ?? 0]);
  const isPart = traced && traced.to - traced.from < 0.9 * (Math.max(...times) - Math.min(...times));
  return (
    <Card
      wide
      title="Runtime metrics"
      note={`${shown.length} of ${lines.length}${isPart ? ", on the trace's clock; the time that it shows is shaded" : ""}`}
    >
      <div class="toolbar">
        <TextBox name="search" label="Filter by name" />
        <Checkbox name="constant">those that never change too</Checkbox>
      </div>
      <div class="multiples">
        {shown.map((line) => (
          <div key={line.name}>
            <h3 title={line.metric}>{line.name}</h3>
            <Chart
              xs={line.times_ns}
              marked={isPart ? traced : undefined}
              formatX={duration}
              formatY={(y) => inUnit(y, line.name.replace(/.*:/, ""))}
              curves={[{ label: "", color: "running", ys: line.values }]}
            />
          </div>
        ))}
      </div>
    </Card>
  );
}
