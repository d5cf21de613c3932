import type { ListingLine } from "../model";

interface Props {
  lines: ListingLine[];
  isHot: (line: ListingLine) => boolean;
  /** Adds each line's values. */
  format?: (value: number) => string;
}

export function SourceLines({ lines, isHot, format }: Props) {
  return (
    <table class="source">
      {format && (
        <thead>
          <tr>
            <th class="number">itself</th>
            <th class="number">in all</th>
            <th />
            <th />
          </tr>
        </thead>
      )}
      <tbody>
        {lines.map((line) => (
          <tr key={line.number} class={isHot(line) ? "hot" : undefined}>
            {format && <td class="number">{line.flat !== 0 && format(line.flat)}</td>}
            {format && <td class="number">{line.cum !== 0 && format(line.cum)}</td>}
            <td class="number faint">{line.number}</td>
            <td class="text">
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
  );
}

export function NoSource() {
  return (
    <p class="faint">
      The source is not on this machine, or has changed since. Run goscope in the program's module to see it.
    </p>
  );
}
