import { partsOfSpent } from "../classes";
import { count, duration, percent } from "../format";
import type { Annotation, Report } from "../model";
import { StackedBar } from "../parts/bars";
import { Card } from "../parts/notices";
import { type Column, Table } from "../parts/table";
import { linkOfTask } from "../verdict/links";

export const percentile = (title: "p50" | "p90" | "p99" | "max"): Column<Omit<Annotation, "kind">> => ({
  title,
  value: (a) => a[`${title}_ns`] ?? 0,
  cell: (a) => `${a.at_least?.[title] ? "at least " : ""}${duration(a[`${title}_ns`])}`,
});

/** As in the text report: the complete ones, or all if none is. */
const counted = (a: Annotation) => (a.histogram ? a.count - a.incomplete : a.count);

function spentOn(a: Annotation): string {
  if (a.streams || !a.histogram) return a.streams ? "a stream" : "not finished";
  const parts = partsOfSpent(a);
  const mean = parts.reduce((sum, part) => sum + part.value, 0);
  const shares = parts.map((part) => `${part.label} ${percent(part.value, mean)}`);
  return shares.slice(0, 2).join(", ");
}

export function Endpoints({ report }: { report: Report }) {
  const seconds = (report.trace?.duration_ns ?? 0) / 1e9;
  return (
    <Card wide title="Endpoints" note="wall time of each request">
      <Table<Annotation>
        name="endpoints"
        most={8}
        rows={report.tasks?.filter((task) => task.request) ?? []}
        columns={[
          { title: "endpoint", kind: "name", cell: (a) => <a href={linkOfTask(a.name)}>{a.name || "(unnamed)"}</a> },
          { title: "count", value: counted, format: count },
          { title: "a second", value: (a) => counted(a) / seconds, format: (rate) => rate.toFixed(1) },
          percentile("p50"),
          percentile("p99"),
          percentile("max"),
          { title: "its time goes on", cell: spentOn },
          { title: "", kind: "bar", cell: (a) => <StackedBar parts={partsOfSpent(a)} /> },
        ]}
      />
    </Card>
  );
}
