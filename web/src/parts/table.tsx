import type { ComponentChildren } from "preact";
import { count } from "../format";
import { change, currentRoute } from "../route";

export interface Column<T> {
  title: string;
  /** Without a cell, the column shows its value in its format. */
  cell?: (row: T) => ComponentChildren;
  format?: (value: number) => string;
  /** Makes the column one of numbers, by which the table can be sorted. */
  value?: (row: T) => number;
  /** A name takes the room that is left, and a bar a third. */
  kind?: "name" | "bar";
}

interface Props<T> {
  /** The URL has the table's order and length under this name. */
  name: string;
  rows: T[];
  columns: Column<T>[];
  selected?: (row: T) => boolean;
  most?: number;
  /** Says that the server has put the rows in order. */
  isSorted?: boolean;
}

/** The column that a table is sorted by, and 1 for rising or -1 for falling. */
export function orderOf(name: string): { title: string; sign: number } | undefined {
  const text = currentRoute().params.get(`${name}.sort`);
  return text ? { title: text.replace(/^-/, ""), sign: text.startsWith("-") ? -1 : 1 } : undefined;
}

export function Table<T>({ name, rows, columns, selected, most = 50, isSorted }: Props<T>) {
  const order = orderOf(name);
  const value = !isSorted && columns.find((column) => column.title === order?.title)?.value;
  const sorted = order && value ? rows.toSorted((a, b) => order.sign * (value(a) - value(b))) : rows;
  const limit = Number(currentRoute().params.get(`${name}.rows`)) || most;
  const shown = rows.length <= limit + 2 ? rows : sorted.slice(0, limit); // a button would take as much room
  const chosen = sorted.filter((row) => selected?.(row) && !shown.includes(row));
  const listed = shown === rows ? sorted : [...shown, ...chosen];
  const sort = (title: string, sign: number) =>
    change({ [`${name}.sort`]: sign < 0 ? title : `-${title}`, [`${name}.skip`]: undefined });
  const classOf = (column: Column<T>) => column.kind ?? (column.value ? "number" : undefined);
  if (rows.length === 0)
    return <p class="faint">{columns.find((column) => column.kind === "name")?.title ?? name}: none</p>;
  return (
    <>
      <table>
        <thead>
          <tr>
            {columns.map((column) => {
              const sign = order?.title === column.title ? order.sign : 0;
              return (
                <th
                  key={column.title}
                  class={classOf(column)}
                  aria-sort={sign ? (sign > 0 ? "ascending" : "descending") : undefined}
                >
                  {column.value ? (
                    <button type="button" onClick={() => sort(column.title, sign)}>
                      {column.title}
                    </button>
                  ) : (
                    column.title
                  )}
                </th>
              );
            })}
          </tr>
        </thead>
        <tbody>
          {listed.map((row) => (
            <tr key={rows.indexOf(row)} class={selected?.(row) ? "selected" : undefined}>
              {columns.map((column) => (
                <td key={column.title} class={classOf(column)}>
                  {column.cell ? column.cell(row) : column.format?.(column.value?.(row) ?? 0)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > listed.length && (
        <button type="button" class="more" onClick={() => change({ [`${name}.rows`]: 4 * limit })}>
          {count(rows.length - listed.length)} more
        </button>
      )}
    </>
  );
}
