import { isExported, useAnswer } from "../api";
import { classOfState, partsOfSpent } from "../classes";
import { duration, percent, plural } from "../format";
import type { Annotation, TestStretch } from "../model";
import { Legend } from "../parts/bars";
import { TextBox } from "../parts/inputs";
import { Card, Pending } from "../parts/notices";
import { Table } from "../parts/table";
import { Track } from "../parts/track";
import { taskLink, timelineLink } from "../route";
import { linkOfTask } from "../verdict/links";
import type { PageProps } from "./props";

type Test = Annotation & { stretches: TestStretch[] };

/** Each test under its name, on the run's axis of time. A subtest follows its parent. */
export function TestsPage({ whole, params }: PageProps) {
  const { value: stretches, error } = useAnswer("tests", {});
  if (!stretches) return <Pending error={error} doing="Reading the tests" />;
  const axis = { from: 0, to: whole.trace?.duration_ns ?? 0 };
  const search = params.get("search")?.toLowerCase() ?? "";
  const byName = new Map(Object.entries(stretches));
  const rankOf = (name: string) =>
    name
      .split("/")
      .map((_, i, parts) => String(byName.get(parts.slice(0, i + 1).join("/"))?.[0]?.start_ns ?? 0).padStart(16, "0"))
      .join();
  const tests = (whole.tasks ?? [])
    .filter((test) => byName.has(test.name) && test.name.toLowerCase().includes(search))
    .map((test) => ({ ...test, stretches: byName.get(test.name) ?? [], rank: rankOf(test.name) }))
    .sort((a, b) => (a.rank < b.rank ? -1 : 1));
  const lengthOf = (test: Test) => test.stretches.reduce((sum, s) => sum + s.end_ns - s.start_ns, 0);
  return (
    <div class="cards">
      <div class="toolbar wide">
        <TextBox name="search" label="Filter by name" />
        <Legend />
      </div>
      <Card
        wide
        title={plural(tests.length, "test")}
        note="in the colour of most of its time; a gap is a wait for its turn"
      >
        <div class="waterfall">
          <Table<Test>
            name="tests"
            most={100}
            rows={tests}
            columns={[
              { title: "test", kind: "name", cell: (test) => <a href={linkOfTask(test.name)}>{test.name}</a> },
              {
                title: "time",
                value: lengthOf,
                cell: (test) => `${test.incomplete ? "at least " : ""}${duration(lengthOf(test))}`,
              },
              {
                title: "of the run",
                value: (t) => t.critical_ns ?? 0,
                format: (ns) => (ns ? percent(ns, axis.to) : ""),
              },
              {
                title: `0 to ${duration(axis.to)}`,
                kind: "bar",
                cell: (t) => <Track axis={axis} pieces={piecesOf(t)} />,
              },
            ]}
          />
        </div>
      </Card>
    </div>
  );
}

function piecesOf(test: Test) {
  const state = partsOfSpent(test)[0]?.label ?? "not finished";
  return test.stretches.map(({ start_ns: from, end_ns: to, task }) => ({
    from,
    to,
    color: classOfState(state),
    title: `${duration(to - from)}, mostly ${state}`,
    href: isExported ? undefined : task ? taskLink(task) : timelineLink({ from, to }),
  }));
}
