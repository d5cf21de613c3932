import { type ClassKey, classes, classOfState, type Part } from "../classes";
import { duration, fileLine, percent, shortName } from "../format";
import type { Place } from "../model";

const sum = (parts: Part[]) => parts.reduce((total, part) => total + part.value, 0);

/** The parts fill as much of the bar as they do of the whole, which is their sum unless given. */
export function StackedBar({ parts, whole }: { parts: Part[]; whole?: number }) {
  const total = sum(parts);
  return (
    <div class="bar">
      {parts.map((part) => (
        <span
          key={part.label}
          class={`fill-${part.color}`}
          style={{ width: `${(100 * part.value) / (whole || total)}%` }}
          title={`${part.label}: ${duration(part.value)}, ${percent(part.value, total)}`}
        />
      ))}
    </div>
  );
}

export function Swatch({ color }: { color: ClassKey }) {
  return <i class={`swatch fill-${color}`} />;
}

export function State({ state }: { state: string }) {
  return (
    <>
      <Swatch color={classOfState(state)} />
      {state}
    </>
  );
}

export function Shares({ parts }: { parts: Part[] }) {
  const total = sum(parts);
  return (
    <>
      <StackedBar parts={parts} />
      <p class="legend">
        {parts
          .filter((part) => part.value >= total / 200)
          .map((part) => (
            <span key={part.label}>
              <Swatch color={part.color} />
              {part.label} <b>{percent(part.value, total)}</b>
            </span>
          ))}
      </p>
    </>
  );
}

export function Legend() {
  return (
    <p class="legend">
      {classes.slice(0, -1).map((c) => (
        <span key={c.key}>
          <Swatch color={c.key} />
          {c.label}
        </span>
      ))}
    </p>
  );
}

export function PlaceName({ place, href }: { place: Place; href?: string }) {
  return (
    <span class="place" title={place.file ? `${place.func}\n${place.file}:${place.line}` : place.func}>
      {href ? <a href={href}>{shortName(place.func)}</a> : shortName(place.func)} <small>{fileLine(place)}</small>
    </span>
  );
}

export function Stack({ frames, isCut }: { frames: Place[]; isCut?: boolean }) {
  return (
    <ol class="stack">
      {frames.map((frame, depth) => (
        <li key={`${depth} ${frame.func}`}>
          <PlaceName place={frame} />
        </li>
      ))}
      {isCut && <li class="faint">Go left frames out of this stack</li>}
    </ol>
  );
}
