import { useRef } from "preact/hooks";
import { isExported, useAnswer } from "../api";
import { classes, partsOfBreakdown } from "../classes";
import { count, duration, plural, shortName } from "../format";
import type { Goroutine, Group, Member, Members } from "../model";
import { PlaceName, Shares, StackedBar, State } from "../parts/bars";
import { Checkbox, TextBox } from "../parts/inputs";
import { Card, LiveLink, Pending } from "../parts/notices";
import { orderOf, Table } from "../parts/table";
import { change, linkTo, type Stretch, timelineLink } from "../route";

interface Props {
  group: Group;
  params: URLSearchParams;
  range: Stretch | undefined;
}

export function GroupCard(props: Props) {
  const { group } = props;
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
          <LiveLink href={linkTo("flame", { type: "wall", group: group.name })}>flame graph</LiveLink>
        </>
      }
    >
      <Shares parts={partsOfBreakdown(group)} />
      {isExported ? <Longest group={group} /> : <AllMembers key={group.name} {...props} />}
    </Card>
  );
}

/** A saved page has only those that the report does. */
function Longest({ group }: { group: Group }) {
  const title = group.count > group.goroutines.length ? `the ${group.goroutines.length} that ran longest` : "goroutine";
  return (
    <Table<Goroutine>
      name="members"
      rows={group.goroutines}
      columns={[
        { title, kind: "name", cell: (g) => `goroutine ${g.id}` },
        { title: "start", value: (g) => g.start_ns, format: duration },
        { title: "running", value: (g) => g.exec_ns, format: duration },
        { title: "time by state", kind: "bar", cell: (g) => <StackedBar parts={partsOfBreakdown(g)} /> },
      ]}
    />
  );
}

const pageLength = 25;
const firstPage = { "members.skip": undefined };
const sumOf = (m: Member, ...indexes: number[]) => indexes.reduce((sum, i) => sum + (m.times_ns[i] ?? 0), 0);

function AllMembers({ group, params, range }: Props) {
  // Those that stay longest come first, since leaked ones hardly run.
  const { title, sign } = orderOf("members") ?? { title: "lived", sign: -1 };
  const skip = Number(params.get("members.skip")) || 0;
  const { value, error } = useAnswer("members", {
    ...range,
    group: group.name,
    by: title === "for" ? "since" : title,
    rising: sign > 0 ? 1 : undefined,
    alive: params.get("alive") ?? undefined,
    text: params.get("members") ?? undefined,
    skip,
    limit: pageLength,
  });
  // The last page stays until the next is there, so that its buttons keep the focus.
  const latest = useRef<Members | undefined>(undefined);
  latest.current = value ?? latest.current;
  const { members, total = 0 } = latest.current ?? {};
  const turn = (by: number) => change({ "members.skip": Math.max(0, skip + by * pageLength) || undefined });
  return (
    <div aria-busy={!value}>
      <div class="toolbar">
        <TextBox name="members" label="Id, last state or function" resets={firstPage} />
        <Checkbox name="alive" resets={firstPage}>
          only those alive at the end
        </Checkbox>
        <span class="legend">
          {count(Math.min(total, skip + 1))} to {count(Math.min(total, skip + pageLength))} of {count(total)}
        </span>
        <button type="button" disabled={skip === 0} onClick={() => turn(-1)}>
          Previous
        </button>
        <button type="button" disabled={skip + pageLength >= total} onClick={() => turn(+1)}>
          Next
        </button>
      </div>
      {members && !error ? <MemberTable members={members} /> : <Pending error={error} doing="Indexing the trace" />}
    </div>
  );
}

function MemberTable({ members }: { members: Member[] }) {
  const linkOf = (m: Member) => timelineLink({ from: m.start_ns, to: m.end_ns }, { span: `g${m.id}@${m.end_ns - 1}` });
  const partsOf = (m: Member) => classes.map(({ key, label }, i) => ({ label, color: key, value: sumOf(m, i) }));
  return (
    <Table<Member>
      name="members"
      isSorted
      rows={members}
      columns={[
        { title: "id", value: (m) => m.id, cell: (m) => <a href={linkOf(m)}>goroutine {m.id}</a> },
        { title: "start", value: (m) => m.start_ns, format: duration },
        { title: "lived", value: (m) => m.end_ns - m.start_ns, format: duration },
        { title: "running", value: (m) => sumOf(m, 0, 1), format: duration },
        { title: "runnable", value: (m) => sumOf(m, 2), format: duration },
        { title: "syscall", value: (m) => sumOf(m, 3), format: duration },
        { title: "blocked", value: (m) => sumOf(m, 4, 5, 6), format: duration },
        {
          title: "at the end",
          kind: "name",
          cell: (m) =>
            m.alive ? (
              <>
                <State state={m.last.label} /> <PlaceName place={m.at} />
              </>
            ) : (
              <span class="faint">exited</span>
            ),
        },
        {
          title: "for",
          value: (m) => m.end_ns - m.last.start_ns,
          cell: (m) => m.alive && duration(m.end_ns - m.last.start_ns),
        },
        { title: "time by state", cell: (m) => <StackedBar parts={partsOf(m)} /> },
      ]}
    />
  );
}
