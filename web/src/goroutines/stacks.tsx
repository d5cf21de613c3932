// The goroutines of a dump or a profile, by their stacks.
import { isExported, useAnswer } from "../api";
import { count, plural, waited } from "../format";
import type { Dumped, StackGroup, Stacks } from "../model";
import { PlaceName, Stack } from "../parts/bars";
import { Card, Pending } from "../parts/notices";
import { type Column, Table } from "../parts/table";
import { linkWith } from "../route";

/** A link names a group by a goroutine of it, or else by where they are. */
const keyOf = (g: StackGroup) => String(g.ids?.[0] ?? `${g.func} ${g.stack.map((frame) => frame.line).join(".")}`);

interface Props {
  leaks: Stacks | undefined;
  stacks: Stacks | undefined;
  keep: (group: StackGroup) => boolean;
  params: URLSearchParams;
  opensFirst: boolean;
}

export function StackGroups({ leaks, stacks, keep, params, opensFirst }: Props) {
  const all = [...(leaks?.groups ?? []), ...(stacks?.groups ?? [])];
  const key = params.get("stack");
  const id = Number(key);
  const chosen = key
    ? all.find((g) => keyOf(g) === key || g.ids?.includes(id))
    : opensFirst
      ? all.find(keep)
      : undefined;
  const list = (name: string, title: string, of: Stacks | undefined, what: string) =>
    of?.groups.some((g) => keep(g) || opensFirst) && (
      <Card wide title={title} note={`${plural(of.goroutines, "goroutine")} ${what}${of.cause ? `; ${of.cause}` : ""}`}>
        <GroupTable name={name} groups={of.groups.filter((g) => keep(g) || g === chosen)} chosen={chosen} />
      </Card>
    );
  return (
    <>
      {list("leaks", "Leaked", leaks, "that can never wake")}
      {list("stacks", "Stacks", stacks, "at the end")}
      {chosen && <Chosen group={chosen} />}
    </>
  );
}

function GroupTable({ name, groups, chosen }: { name: string; groups: StackGroup[]; chosen?: StackGroup }) {
  const ofDumps: Column<StackGroup>[] = [
    { title: "state", cell: (g) => g.state },
    { title: "longest wait", value: (g) => g.longest_wait_ns ?? 0, format: waited },
    { title: "created by", kind: "name", cell: (g) => g.created_by && <PlaceName place={g.created_by} /> },
  ];
  return (
    <Table<StackGroup>
      name={name}
      most={8}
      rows={groups}
      selected={(g) => g === chosen}
      columns={[
        { title: "count", value: (g) => g.count, format: count },
        { title: "where", kind: "name", cell: (g) => <PlaceName place={g} href={linkWith({ stack: keyOf(g) })} /> },
        ...(groups.some((g) => g.ids) ? ofDumps : []),
      ]}
    />
  );
}

function Chosen({ group }: { group: StackGroup }) {
  return (
    <>
      <Card title="Stack" note={`of ${plural(group.count, "goroutine")}`} wide={!group.ids}>
        <Stack frames={group.stack} isCut={group.truncated} />
        {group.created_by && (
          <p>
            Created by <PlaceName place={group.created_by} />
          </p>
        )}
      </Card>
      {group.ids && (
        <Card title="Each of them">
          {isExported ? `The first ids: ${group.ids.join(", ")}` : <Each first={group.ids[0]} />}
        </Card>
      )}
    </>
  );
}

function Each({ first }: { first: number | undefined }) {
  const { value, error } = useAnswer("dumped", { id: first });
  if (!value) return <Pending error={error} doing="Reading the dump" />;
  return (
    <Table<Dumped>
      name="each"
      most={10}
      rows={value}
      columns={[
        { title: "goroutine", value: (g) => g.id, format: String },
        { title: "wait", value: (g) => g.wait_ns ?? 0, format: waited },
        { title: "created by goroutine", value: (g) => g.parent ?? 0, format: (id) => String(id || "–") },
      ]}
    />
  );
}
