import { useMemo } from "preact/hooks";
import { inUnit, percent } from "../format";
import type { Flame } from "../model";
import { Swatch } from "../parts/bars";
import { Card } from "../parts/notices";
import { type Column, Table } from "../parts/table";
import { type Changes, change } from "../route";
import { CallGraph } from "./callgraph";
import { FunctionCard, FunctionLink } from "./function";
import { FlameGraph } from "./graph";
import { amountText, matchesOf } from "./names";
import { type Amount, nothing, type Stack, stacksOf, sumOf, totalsOf, treeOf, weightOf } from "./tree";

interface Row {
  func: number;
  flat: Amount;
  cum: Amount;
}

const changeOf = (amount: Amount) => amount.value - amount.older;
const hasAny = (stack: Stack, matches: boolean[]) => stack.calls.some((func) => matches[func]);

/** As in pprof, a stack must have a function that matches the focus, and none that is ignored. */
function filtered(flame: Flame, stacks: Stack[], focus: string | null, ignore: string | null): Stack[] {
  const [focused, ignored] = [focus, ignore].map((text) => text && matchesOf(flame, text, false));
  return stacks.filter((stack) => (!focused || hasAny(stack, focused)) && !(ignored && hasAny(stack, ignored)));
}

function figuresOf(flame: Flame, whole: Amount): Column<Row>[] {
  const format = (value: number) => inUnit(value, flame.unit);
  return flame.basis
    ? [
        { title: "old, in all", value: (r) => r.cum.older, format },
        { title: "new, in all", value: (r) => r.cum.value, format },
        { title: "change", value: (r) => changeOf(r.cum), format: (v) => (v > 0 ? "+" : "") + format(v) },
      ]
    : [
        { title: "itself", value: (r) => r.flat.value, format },
        { title: "in all", value: (r) => r.cum.value, format },
        { title: "share", value: (r) => r.cum.value, format: (v) => percent(v, whole.value) },
      ];
}

interface Props {
  flame: Flame;
  params: URLSearchParams;
  request: Changes;
  older?: string;
  meaning: string;
}

export function Profile({ flame, params, request, older, meaning }: Props) {
  const [focus, ignore, search] = [params.get("focus"), params.get("ignore"), params.get("search")];
  const [inverted, zoomText] = [params.has("invert"), params.get("zoom")];
  const all = useMemo(() => stacksOf(flame), [flame]);
  const stacks = useMemo(() => filtered(flame, all, focus, ignore), [flame, all, focus, ignore]);
  const root = useMemo(() => treeOf(stacks, inverted), [stacks, inverted]);
  const totals = useMemo(() => totalsOf(flame, stacks), [flame, stacks]);
  const zoom = useMemo(() => zoomText?.split("\n") ?? [], [zoomText]);
  const matches = useMemo(() => (search ? matchesOf(flame, search, true) : undefined), [flame, search]);
  const rank = (row: Row) => (flame.basis ? Math.abs(changeOf(row.cum)) : row.flat.value);
  const rows = [...totals.cum]
    .filter(([func]) => matches?.[func] ?? true)
    .map(([func, cum]) => ({ func, cum, flat: totals.flat.get(func) ?? nothing }))
    .sort((a, b) => rank(b) - rank(a) || weightOf(b.cum) - weightOf(a.cum));
  const name = params.get("func");
  const asked = [...totals.cum.keys()].find((func) => flame.functions[func]?.name === name);
  const chosen = name ? asked : rows.find((row) => flame.functions[row.func]?.kind === "own")?.func;
  // A link to a function marks it, until a zoom or a search says what to look at.
  const marked = useMemo(
    () => matches ?? (asked === undefined || zoomText ? undefined : flame.functions.map((_, func) => func === asked)),
    [flame, matches, asked, zoomText],
  );
  const isFiltered = stacks.length < all.length;
  const shareText = (part: Amount, of: Amount) =>
    flame.basis ? amountText(flame, part) : percent(part.value, of.value);
  return (
    <>
      <Card
        wide
        title={`${inUnit(root.value, flame.unit)} ${meaning}`}
        note={
          <>
            <Colours flame={flame} older={older} isPerf={String(request.type).startsWith("perf")} />
            {isFiltered && <b> · the filter keeps {shareText(root, sumOf(all))}</b>}
            {matches && <b> · {shareText(sumOf(stacks.filter((s) => hasAny(s, matches))), root)} matches</b>}
          </>
        }
      >
        {stacks.length === 0 ? (
          <p class="faint">No stack passes the focus and the ignore.</p>
        ) : params.has("graph") ? (
          <CallGraph flame={flame} totals={totals} whole={root} centre={asked} />
        ) : (
          <FlameGraph
            flame={flame}
            root={root}
            zoom={zoom}
            matches={marked}
            onChoose={(way, func) => change({ zoom: way.join("\n") || undefined, func })}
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
          name="functions"
          most={15}
          rows={rows}
          selected={(row) => row.func === chosen}
          columns={[
            { title: "function", kind: "name", cell: (row) => <FunctionLink flame={flame} func={row.func} /> },
            ...figuresOf(flame, root),
          ]}
        />
      </Card>
      {chosen !== undefined ? (
        <FunctionCard flame={flame} totals={totals} func={chosen} request={request} isFiltered={isFiltered} />
      ) : (
        name && <p class="faint">No stack here has {name}.</p>
      )}
    </>
  );
}

function Colours({ flame, older, isPerf }: { flame: Flame; older?: string; isPerf: boolean }) {
  return flame.basis ? (
    <>
      against {older ?? "the old one"}, {flame.basis}: <Swatch color="syscall" />
      more <Swatch color="running" />
      less; widths are old and new together
    </>
  ) : (
    <>
      <i class="swatch own" />
      your code <i class="swatch dependency" />
      dependencies <i class="swatch go" />
      {isPerf ? "Go's, C and the kernel" : "Go's"}
    </>
  );
}
