import { partsOfBreakdown } from "../classes";
import { count, duration, shortName } from "../format";
import type { Group, StackGroup } from "../model";
import type { PageProps } from "../pages/props";
import { Legend, StackedBar } from "../parts/bars";
import { Checkbox, TextBox } from "../parts/inputs";
import { Card, NoTrace } from "../parts/notices";
import { Table } from "../parts/table";
import { linkTo } from "../route";
import { GroupCard } from "./group";
import { StackGroups } from "./stacks";

export function GoroutinesPage({ report, params, range, about }: PageProps) {
  const { groups, stacks, leaks } = report;
  if (!groups && !stacks && !leaks) return <NoTrace about={about} />;
  const search = params.get("search") ?? "";
  const withRuntime = params.has("runtime");
  const matches = (name: string) => name.toLowerCase().includes(search.toLowerCase());
  const keep = (g: StackGroup) => (withRuntime || !g.runtime) && [g, ...g.stack].some((frame) => matches(frame.func));
  const chosen = groups?.find((group) => group.name === params.get("group"));
  const linkOf = (g: Group) =>
    linkTo("goroutines", { group: g.name, search: search || undefined, runtime: withRuntime ? 1 : undefined });
  return (
    <div class="cards">
      <div class="toolbar wide">
        <TextBox name="search" label="Filter by function" />
        <Checkbox name="runtime">the runtime's too</Checkbox>
        {groups && <Legend />}
      </div>
      {groups && !params.has("stack") && (
        <Card wide title="Groups" note="time summed over the goroutines of each">
          <Table<Group>
            name="groups"
            most={chosen ? 5 : 15}
            rows={groups.filter((g) => g === chosen || ((withRuntime || !g.runtime) && matches(g.name)))}
            selected={(g) => g === chosen}
            columns={[
              {
                title: "group",
                kind: "name",
                cell: (g) => (
                  <a class="place" title={g.name} href={linkOf(g)}>
                    {shortName(g.name)}
                  </a>
                ),
              },
              { title: "count", value: (g) => g.count, format: count },
              { title: "alive", value: (g) => g.alive, format: count },
              { title: "running", value: (g) => g.exec_ns, format: duration },
              { title: "runnable", value: (g) => g.sched_wait_ns, format: duration },
              { title: "syscall", value: (g) => g.syscall_ns, format: duration },
              { title: "blocked", value: blockedOf, format: duration },
              { title: "time by state", kind: "bar", cell: (g) => <StackedBar parts={partsOfBreakdown(g)} /> },
            ]}
          />
        </Card>
      )}
      {chosen && <GroupCard group={chosen} params={params} range={range} />}
      <StackGroups leaks={leaks} stacks={stacks} keep={keep} params={params} opensFirst={!groups} />
    </div>
  );
}

const blockedOf = (g: Group) => g.total_ns - g.exec_ns - g.sched_wait_ns - g.syscall_ns;
