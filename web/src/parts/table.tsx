import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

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
  rows: T[];
  columns: Column<T>[];
  selected?: (row: T) => boolean;
  most?: number;
}

export function Table<T>({ rows, columns, selected, most = 50 }: Props<T>) {
  const [order, setOrder] = useState<{ title: string; sign: number }>();
  const [limit, setShown] = useState(most);
  const shown = rows.length <= limit + 2 ? rows.length : limit; // a button would take as much room
  const value = columns.find((column) => column.title === order?.title)?.value;
  const sorted = order && value ? rows.toSorted((a, b) => order.sign * (value(a) - value(b))) : rows;
  const classOf = (column: Column<T>) => column.kind ?? (column.value ? "number" : undefined);
  if (rows.length === 0) return <p class="faint">{columns[0]?.title}: none</p>;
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
                    <button type="button" onClick={() => setOrder({ title: column.title, sign: -sign || -1 })}>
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
          {sorted.slice(0, shown).map((row) => (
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
      {rows.length > shown && (
        <button type="button" class="more" onClick={() => setShown(4 * shown)}>
          {rows.length - shown} more
        </button>
      )}
    </>
  );
}
