// One task as a waterfall: the goroutines on its critical path, and under each what it did there.
import { useAnswer } from "../api";
import { classOfState, partsOfStates } from "../classes";
import { count, duration, instant, percent, shortName } from "../format";
import type { ListedLeg, Waterfall } from "../model";
import type { PageProps } from "../pages/props";
import { PlaceName, Shares, Stack, Swatch } from "../parts/bars";
import { Card, Pending } from "../parts/notices";
import { NoSource, SourceLines } from "../parts/source";
import { Table } from "../parts/table";
import { type Piece, Track } from "../parts/track";
import { linkWith, type Stretch, timelineLink } from "../route";
import { linkOfTask } from "../verdict/links";
import { Logs } from "./instances";

/** A goroutine's row has all its legs. Those of 1% of the task or more have a row of their own too. */
interface Row {
  goroutine: number;
  legs: ListedLeg[];
  leg?: ListedLeg;
}

const keyOf = (leg: ListedLeg) => `${leg.goroutine} ${leg.activity} ${leg.state} ${leg.func}:${leg.line}`;
const timeOf = (row: Row) => row.legs.reduce((sum, leg) => sum + leg.time_ns, 0);
const doing = (leg: ListedLeg) =>
  ["lock", "pool"].includes(leg.activity) ? `${leg.activity}, ${leg.state}` : leg.activity;

function rowsOf({ legs, duration_ns: whole }: Waterfall): Row[] {
  return [...new Set(legs.map((leg) => leg.goroutine))].flatMap((goroutine) => {
    const own = legs.filter((leg) => leg.goroutine === goroutine);
    const large = own.filter((leg) => leg.time_ns >= whole / 100);
    return [{ goroutine, legs: own }, ...large.map((leg) => ({ goroutine, legs: [leg], leg }))];
  });
}

export function TaskPage({ params, whole }: PageProps) {
  const id = params.get("id") ?? "";
  const { value: task, error } = useAnswer("task", { task: id });
  if (!task) return <Pending error={error} doing="Following the task" />;
  const axis = { from: task.start_ns, to: task.start_ns + task.duration_ns };
  const chosen =
    task.legs.find((leg) => keyOf(leg) === params.get("leg")) ?? task.legs.toSorted((a, b) => b.time_ns - a.time_ns)[0];
  const spent: Record<string, number> = {};
  for (const leg of task.legs) spent[leg.activity] = (spent[leg.activity] ?? 0) + leg.time_ns;
  const instance = whole.tasks?.flatMap((t) => t.slowest).find((slow) => String(slow.task) === id);
  const linkInto = (stretch: Stretch, goroutine: number) =>
    timelineLink(stretch, {
      path: `task${id}`,
      span: goroutine ? `g${goroutine}@${stretch.to - 1}` : undefined,
    });
  const piecesOf = (leg: ListedLeg): Piece[] =>
    leg.stays.map(({ start_ns: from, end_ns: to, goroutine }) => ({
      from,
      to,
      color: classOfState(leg.activity),
      title: `${doing(leg)} for ${duration(to - from)} in ${shortName(leg.func)}`,
      href: linkInto({ from, to }, goroutine),
    }));
  const longest = chosen && piecesOf(chosen).sort((a, b) => b.to - b.from - (a.to - a.from))[0];
  return (
    <div class="cards">
      <Card
        wide
        title={`${task.name} took ${duration(task.duration_ns)}`}
        note={
          <>
            task {id}, from {instant(axis.from, task.duration_ns / 10)} · <a href={linkOfTask(task.name)}>the others</a>{" "}
            · <a href={timelineLink(axis, { path: `task${id}` })}>timeline</a>
          </>
        }
      >
        <Shares parts={partsOfStates(spent)} />
        <div class="waterfall">
          <Table<Row>
            name="legs"
            most={9}
            rows={rowsOf(task)}
            selected={(row) => row.leg === chosen}
            columns={[
              { title: "what held it up", kind: "name", cell: (row) => <RowName row={row} /> },
              {
                title: "",
                cell: ({ leg }) =>
                  leg && (
                    <>
                      <Swatch color={classOfState(leg.activity)} />
                      {doing(leg)}
                    </>
                  ),
              },
              { title: "times", cell: ({ leg }) => leg && count(leg.steps) },
              { title: "time", cell: (row) => duration(timeOf(row)) },
              { title: "share", cell: (row) => percent(timeOf(row), task.duration_ns) },
              {
                title: `0 to ${duration(task.duration_ns)}`,
                kind: "bar",
                cell: (row) => <Track axis={axis} pieces={row.legs.flatMap(piecesOf)} />,
              },
            ]}
          />
        </div>
        {instance?.logs && <Logs of={instance} />}
      </Card>
      {chosen && <LegCards leg={chosen} href={longest?.href} />}
    </div>
  );
}

function RowName({ row: { leg, goroutine } }: { row: Row }) {
  if (!leg) return <b>{goroutine ? `goroutine ${goroutine}` : "others, such as the holders of a lock or a pool"}</b>;
  return (
    <div class="indented">
      <PlaceName place={leg} href={linkWith({ leg: keyOf(leg) })} />
    </div>
  );
}

function LegCards({ leg, href }: { leg: ListedLeg; href: string | undefined }) {
  return (
    <>
      <Card title={shortName(leg.func)} note={`${doing(leg)} for ${duration(leg.time_ns)}`}>
        <h3 title={leg.file}>{leg.file}</h3>
        {leg.source ? <SourceLines lines={leg.source} isHot={(line) => line.number === leg.line} /> : <NoSource />}
      </Card>
      <Card title="Stack" note={<a href={href}>the longest time, in the timeline</a>}>
        {leg.waiter && (
          <p>
            Waited for in <PlaceName place={leg.waiter} />
          </p>
        )}
        <Stack frames={leg.stack} />
      </Card>
    </>
  );
}
