import { partsOfBreakdown } from "../classes";
import { count, duration, plural, shortName } from "../format";
import type { Breakdown, Goroutine, Group, Report } from "../model";
import { Legend, PlaceName, Shares, Stack, StackedBar } from "../parts/bars";
import { Card, NoTrace, TimelineLink } from "../parts/notices";
import { SearchBox } from "../parts/search";
import { type Column, Table } from "../parts/table";
import { change, linkTo, linkWith, timelineLink } from "../route";
import type { PageProps } from "./props";

function timeColumns<T extends Breakdown>(): Column<T>[] {
  return [
    { title: "running", value: (b) => b.exec_ns, format: duration },
    { title: "runnable", value: (b) => b.sched_wait_ns, format: duration },
    { title: "syscall", value: (b) => b.syscall_ns, format: duration },
    { title: "blocked", value: (b) => b.total_ns - b.exec_ns - b.sched_wait_ns - b.syscall_ns, format: duration },
    { title: "time by state", kind: "bar", cell: (b) => <StackedBar parts={partsOfBreakdown(b)} /> },
  ];
}

export function GoroutinesPage({ report, params }: PageProps) {
  const search = params.get("search") ?? "";
  const withRuntime = params.has("runtime");
  const matches = (name: string) => name.toLowerCase().includes(search.toLowerCase());
  const chosen = report.groups?.find((group) => group.name === params.get("group"));
  if (!report.groups && !report.stacks) return <NoTrace />;
  return (
    <div class="cards">
      <div class="toolbar wide">
        <SearchBox label="Filter by function" params={params} />
        <label>
          <input
            type="checkbox"
            checked={withRuntime}
            onChange={() => change({ runtime: withRuntime ? undefined : 1 })}
          />{" "}
          the runtime's too
        </label>
        {report.groups && <Legend />}
      </div>
      {report.groups && (
        <Card wide title="Groups" note="time summed over the goroutines of each">
          <Table<Group>
            most={15}
            rows={report.groups.filter((g) => (withRuntime || !g.runtime) && matches(g.name))}
            selected={(g) => g === chosen}
            columns={[
              {
                title: "group",
                kind: "name",
                cell: (g) => (
                  <a class="place" title={g.name} href={linkWith({ group: g.name })}>
                    {shortName(g.name)}
                  </a>
                ),
              },
              { title: "count", value: (g) => g.count, format: count },
              ...timeColumns<Group>(),
            ]}
          />
        </Card>
      )}
      {chosen && <GroupCard group={chosen} />}
      {report.stacks && (
        <Stacks
          stacks={report.stacks}
          keep={(g) => (withRuntime || !g.runtime) && g.stack.some((frame) => matches(frame.func))}
          open={!report.groups}
        />
      )}
    </div>
  );
}

function GroupCard({ group }: { group: Group }) {
  const lifeOf = (g: Goroutine) => ({ from: g.start_ns, to: g.start_ns + g.total_ns });
  return (
    <Card
      wide
      title={shortName(group.name)}
      note={
        <>
          {plural(group.count, "goroutine")}, {count(group.alive)} alive at the end
          {group.created_at && (
            <>
              , started by <PlaceName place={group.created_at} />
            </>
          )}
          {" · "}
          <TimelineLink href={linkTo("flame", { type: "wall", group: group.name })}>flame graph</TimelineLink>
        </>
      }
    >
      <Shares parts={partsOfBreakdown(group)} />
      <Table<Goroutine>
        rows={group.goroutines}
        columns={[
          {
            title:
              group.count > group.goroutines.length ? `the ${group.goroutines.length} that ran longest` : "goroutine",
            kind: "name",
            cell: (g) => <TimelineLink href={timelineLink(lifeOf(g), { pin: g.id })}>goroutine {g.id}</TimelineLink>,
          },
          { title: "start", value: (g) => g.start_ns, format: duration },
          ...timeColumns<Goroutine>(),
        ]}
      />
    </Card>
  );
}

type StackGroups = NonNullable<Report["stacks"]>;

function Stacks({
  stacks,
  keep,
  open,
}: {
  stacks: StackGroups;
  keep: (group: StackGroups["groups"][number]) => boolean;
  open: boolean;
}) {
  const groups = stacks.groups.filter(keep);
  return groups.length === 0 && !open ? null : (
    <Card
      wide
      title="Stacks"
      note={`${plural(stacks.goroutines, "goroutine")} at the end${stacks.cause ? `; ${stacks.cause}` : ""}`}
    >
      <Table
        most={20}
        rows={groups}
        columns={[
          { title: "count", value: (g) => g.count, format: count },
          { title: "state", cell: (g) => g.state },
          {
            title: "where",
            kind: "name",
            cell: (g) => (
              <details open={open && g === groups[0]}>
                <summary>
                  <PlaceName place={g} />
                </summary>
                <Stack frames={g.stack} />
              </details>
            ),
          },
        ]}
      />
    </Card>
  );
}
