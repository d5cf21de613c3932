import { useMemo } from "preact/hooks";
import { useAnswer } from "../api";
import { inUnit, percent, tidyName } from "../format";
import type { Flame } from "../model";
import type { PageProps } from "../pages/props";
import { Swatch } from "../parts/bars";
import { Card, Empty, Pending } from "../parts/notices";
import { SearchBox } from "../parts/search";
import { type Column, Table } from "../parts/table";
import { type Changes, change, linkTo, linkWith } from "../route";
import { CallGraph } from "./callgraph";
import { FunctionCard, FunctionLink } from "./function";
import { FlameGraph } from "./graph";
import { type Amount, totalsOf, treeOf, weightOf } from "./tree";

const meanings: Record<string, string> = {
  cpu: "on the CPU",
  wall: "on and off the CPU, summed over goroutines",
  critical: "on the critical path",
  calls: "in traced calls, on and off the CPU",
  allocs: "allocated",
  heap: "in use",
  retained: "in use, by the variables and fields that hold it",
  sync: "waiting on channels and locks",
  net: "waiting for the network",
  syscall: "in system calls",
  sched: "waiting for a processor, by who caused it",
  block: "waiting on channels and locks, sampled",
  mutex: "of waiting, by who held the lock",
  goroutine: "goroutines at the end",
  goroutineleak: "goroutines that can never wake",
};
const meaningOf = (type: string) =>
  meanings[type] ?? (type.startsWith("perf:") ? `of ${type.slice(5)}, sampled by perf` : "");
const filters = ["group", "task", "region"];

export function FlamePage({ params, about, range }: PageProps) {
  const type = about.profiles.find((t) => t === params.get("type")) ?? about.profiles[0];
  const inTrace = type !== undefined && about.trace_types.includes(type);
  const filter = Object.fromEntries([...params].filter(([name]) => filters.includes(name)));
  const request: Changes = { type, ...(inTrace && range), ...filter };
  const { value: flame, error } = useAnswer("flame", type ? request : undefined);
  if (!type)
    return (
      <Empty why="The input has no profile">
        <code>goscope run</code> and <code>goscope attach</code> record all of them.
      </Empty>
    );
  const toggle = (name: string, label: string) => (
    <label>
      <input
        type="checkbox"
        checked={params.has(name)}
        onChange={() => change({ [name]: params.has(name) ? undefined : 1, zoom: undefined })}
      />{" "}
      {label}
    </label>
  );
  return (
    <div class="cards">
      <div class="toolbar wide">
        <nav class="segments" aria-label="Type of profile">
          {about.profiles.map((t) => (
            <a
              key={t}
              href={linkTo("flame", { type: t })}
              title={meaningOf(t)}
              aria-current={t === type ? "true" : undefined}
            >
              {t}
            </a>
          ))}
        </nav>
        <SearchBox label="Search functions" params={params} />
        {toggle("invert", "invert")}
        {toggle("graph", "call graph")}
        {Object.entries(filter).map(([name, value]) => (
          <a key={name} class="chip" href={linkWith({ [name]: undefined, zoom: undefined })}>
            {name} {value} ✕
          </a>
        ))}
      </div>
      {range && !inTrace && (
        <p class="note wide">This profile cannot be cut to the range, so it covers the whole recording.</p>
      )}
      {!flame ? (
        <div class="wide">
          <Pending error={error} doing="Making the profile" />
        </div>
      ) : flame.stacks.length === 0 ? (
        <div class="wide">
          <Empty why={`Nothing was recorded in the ${type} profile`}>
            The program did none of that here, or that profiler was off.
          </Empty>
        </div>
      ) : (
        <Profile flame={flame} params={params} request={request} older={about.older} meaning={meaningOf(type)} />
      )}
    </div>
  );
}

/** People search for a name as it is shown, or paste the symbol. */
function mentions(name: string, search: string): boolean {
  return [name, tidyName(name)].some((text) => text.toLowerCase().includes(search));
}

const changeOf = (amount: Amount) => Math.abs(amount.value - amount.older);

function Profile({
  flame,
  params,
  request,
  older,
  meaning,
}: {
  flame: Flame;
  params: URLSearchParams;
  request: Changes;
  older?: string;
  meaning: string;
}) {
  const [inverted, search, zoomText] = [params.has("invert"), params.get("search")?.toLowerCase(), params.get("zoom")];
  const root = useMemo(() => treeOf(flame, inverted), [flame, inverted]);
  const totals = useMemo(() => totalsOf(flame), [flame]);
  const zoom = useMemo(() => zoomText?.split(".").map(Number) ?? [], [zoomText]);
  const matches = useMemo(() => (search ? (name: string) => mentions(name, search) : undefined), [search]);
  const matching = flame.functions.map((name) => matches?.(name) ?? true);
  const matched = flame.stacks.reduce(
    (sum, stack) => sum + (stack.calls.some((func) => matching[func]) ? stack.value : 0),
    0,
  );
  const format = (value: number) => inUnit(value, flame.unit);
  const rows = [...totals.cum]
    .filter(([func]) => matching[func])
    .map(([func, cum]) => ({ func, cum, flat: totals.flat.get(func) ?? { value: 0, older: 0 } }))
    .sort(
      (a, b) =>
        (flame.basis ? changeOf(b.cum) - changeOf(a.cum) : b.flat.value - a.flat.value) ||
        weightOf(b.cum) - weightOf(a.cum),
    );
  const asked = flame.functions.indexOf(params.get("func") ?? "");
  const chosen = asked >= 0 ? asked : rows.find((row) => flame.users[row.func] && row.cum.value > 0)?.func;
  const figures: Column<(typeof rows)[number]>[] = flame.basis
    ? [
        { title: "old, in all", value: (r) => r.cum.older, format: format },
        { title: "new, in all", value: (r) => r.cum.value, format: format },
        { title: "change", value: (r) => r.cum.value - r.cum.older, format: (v) => (v > 0 ? "+" : "") + format(v) },
      ]
    : [
        { title: "itself", value: (r) => r.flat.value, format: format },
        { title: "in all", value: (r) => r.cum.value, format: format },
        { title: "share", value: (r) => r.cum.value, format: (v) => percent(v, root.value) },
      ];
  return (
    <>
      <Card
        wide
        title={`${format(root.value)} ${meaning}`}
        note={
          <>
            {flame.basis ? (
              <>
                against {older ?? "the old one"}, {flame.basis}: <Swatch color="syscall" />
                more <Swatch color="running" />
                less; widths are old and new together
              </>
            ) : (
              <>
                <i class="swatch own" />
                your code <i class="swatch library" />
                {String(request.type).startsWith("perf") ? "Go's, C and the kernel" : "Go's"}
              </>
            )}
            {matches && <b> · {percent(matched, root.value)} matches</b>}
          </>
        }
      >
        {params.has("graph") ? (
          <CallGraph flame={flame} totals={totals} total={root.value} />
        ) : (
          <FlameGraph
            flame={flame}
            root={root}
            zoom={zoom}
            matches={matches}
            onChoose={(way, func) => change({ zoom: way.join(".") || undefined, func })}
          />
        )}
        {flame.warnings.map((warning) => (
          <p key={warning} class="faint">
            {warning}
          </p>
        ))}
      </Card>
      <Card title="Functions">
        <Table
          most={15}
          rows={rows}
          selected={(row) => row.func === chosen}
          columns={[
            { title: "function", kind: "name", cell: (row) => <FunctionLink flame={flame} func={row.func} /> },
            ...figures,
          ]}
        />
      </Card>
      {chosen !== undefined && <FunctionCard flame={flame} totals={totals} func={chosen} request={request} />}
    </>
  );
}
