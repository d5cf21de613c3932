import { isExported, useAnswer } from "../api";
import { inUnit, shortName } from "../format";
import type { Flame } from "../model";
import { Card, Pending } from "../parts/notices";
import { Table } from "../parts/table";
import { type Changes, linkWith } from "../route";
import type { Totals } from "./tree";

export function FunctionLink({ flame, func }: { flame: Flame; func: number }) {
  const name = flame.functions[func] ?? "";
  return (
    <a class="place" title={name} href={linkWith({ func: name })}>
      {shortName(name)}
    </a>
  );
}

export function FunctionCard({
  flame,
  totals,
  func,
  request,
}: {
  flame: Flame;
  totals: Totals;
  func: number;
  request: Changes;
}) {
  const name = flame.functions[func] ?? "";
  const format = (value: number) => inUnit(value, flame.unit);
  const hasLines = !String(request.type).startsWith("perf");
  const others = (title: string, own: "caller" | "callee", other: "caller" | "callee") => (
    <div>
      <Table
        most={6}
        rows={totals.calls.filter((call) => call[own] === func)}
        columns={[
          { title, kind: "name", cell: (call) => <FunctionLink flame={flame} func={call[other]} /> },
          { title: "amount", value: (call) => call.amount.value, format: format },
        ]}
      />
    </div>
  );
  return (
    <Card
      title={shortName(name)}
      note={`${format(totals.flat.get(func)?.value ?? 0)} itself, ${format(totals.cum.get(func)?.value ?? 0)} in all`}
    >
      <div class="halves">
        {others("callers", "callee", "caller")}
        {others("callees", "caller", "callee")}
      </div>
      {!isExported && hasLines && (
        <Source request={{ ...request, func: name }} format={format} compared={flame.basis !== undefined} />
      )}
    </Card>
  );
}

function Source({
  request,
  format,
  compared,
}: {
  request: Changes;
  format: (value: number) => string;
  compared: boolean;
}) {
  const { value: listing, error } = useAnswer("source", request);
  if (!listing) return <Pending error={error} doing="Reading the source" />;
  const most = Math.max(...listing.lines.map((line) => line.cum));
  return (
    <>
      <h3 title={listing.file}>
        {listing.file}
        {compared && " (totals of the new recording)"}
      </h3>
      {!listing.has_source && (
        <p class="faint">
          The source is not on this machine, or has changed since. Run goscope in the program's module to see it.
        </p>
      )}
      {listing.not_inlined && <p class="note">Not inlined: {listing.not_inlined}</p>}
      <table class="source">
        <thead>
          <tr>
            <th class="number">itself</th>
            <th class="number">in all</th>
            <th />
            <th />
          </tr>
        </thead>
        <tbody>
          {listing.lines.map((line) => (
            <tr key={line.number} class={line.cum > 0 && line.cum >= most / 4 ? "hot" : undefined}>
              <td class="number">{line.flat !== 0 && format(line.flat)}</td>
              <td class="number">{line.cum !== 0 && format(line.cum)}</td>
              <td class="number faint">{line.number}</td>
              <td class="name">
                {line.text}
                {line.notes?.map((note) => (
                  <div key={note} class="note">
                    {note}
                  </div>
                ))}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}
