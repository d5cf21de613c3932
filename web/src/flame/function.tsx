import { isExported, useAnswer } from "../api";
import { inUnit, shortName } from "../format";
import type { Flame } from "../model";
import { Card, Pending } from "../parts/notices";
import { NoSource, SourceLines } from "../parts/source";
import { Table } from "../parts/table";
import { type Changes, linkWith } from "../route";
import { amountText, nameOf } from "./names";
import { nothing, type Totals, weightOf } from "./tree";

export function FunctionLink({ flame, func }: { flame: Flame; func: number }) {
  const name = nameOf(flame, func);
  return (
    <a class="place" title={name} href={linkWith({ func: name })}>
      {shortName(name)}
    </a>
  );
}

interface Props {
  flame: Flame;
  totals: Totals;
  func: number;
  request: Changes;
  /** Says that focus or ignore has dropped stacks. */
  isFiltered: boolean;
}

export function FunctionCard({ flame, totals, func, request, isFiltered }: Props) {
  const name = nameOf(flame, func);
  const [flat, cum] = [totals.flat.get(func) ?? nothing, totals.cum.get(func) ?? nothing];
  const hasLines = !isExported && !/^(perf|retained)/.test(String(request.type)) && !name.startsWith("[");
  const scope = [flame.basis && "of the new recording", isFiltered && "of all stacks"].filter(Boolean).join(", ");
  const others = (title: string, own: "caller" | "callee", other: "caller" | "callee") => (
    <div>
      <Table
        name={title}
        most={6}
        rows={totals.calls.filter((call) => call[own] === func)}
        columns={[
          { title, kind: "name", cell: (call) => <FunctionLink flame={flame} func={call[other]} /> },
          { title: "amount", value: weightOf, cell: (call) => amountText(flame, call) },
        ]}
      />
    </div>
  );
  return (
    <Card title={shortName(name)} note={`${amountText(flame, flat)} itself, ${amountText(flame, cum)} in all`}>
      <div class="halves">
        {others("callers", "callee", "caller")}
        {others("callees", "caller", "callee")}
      </div>
      {hasLines && cum.value > 0 && <Source request={{ ...request, func: name }} unit={flame.unit} scope={scope} />}
    </Card>
  );
}

function Source({ request, unit, scope }: { request: Changes; unit: string; scope: string }) {
  const { value: listing, error } = useAnswer("source", request);
  if (!listing) return <Pending error={error} doing="Reading the source" />;
  const most = Math.max(...listing.lines.map((line) => line.cum));
  return (
    <>
      <h3 title={listing.file}>
        {scope && `Totals ${scope}: `}
        {listing.file}
      </h3>
      {!listing.has_source && <NoSource />}
      {listing.not_inlined && <p class="note">Not inlined: {listing.not_inlined}</p>}
      <SourceLines
        lines={listing.lines}
        isHot={(line) => line.cum > 0 && line.cum >= most / 4}
        format={(value) => inUnit(value, unit)}
      />
    </>
  );
}
