import { classes } from "../classes";
import { count, duration, instant, shortName } from "../format";
import type { Detail, Link, Place } from "../model";
import { PlaceName, Stack, Swatch } from "../parts/bars";
import { linkTo, linkWith, type Stretch, taskLink } from "../route";
import type { Row } from "./rows";

const stackOf = (title: string, frames: Place[] | undefined) =>
  frames &&
  frames.length > 0 && (
    <div>
      <h3>{title}</h3>
      <Stack frames={frames} />
    </div>
  );

const cutNote = (shown: unknown[], all: number) =>
  all > shown.length && (
    <small>
      {" "}
      the first {shown.length} of {count(all)}
    </small>
  );

interface Props {
  detail: Detail;
  /** Is that of the span, if it was chosen on a task's row. */
  row: Row | undefined;
  follow: (link: Link) => void;
}

export function DetailPanel({ detail: d, row, follow }: Props) {
  const lengthNs = d.end_ns - d.start_ns;
  const after = (ns: number) => <small>+{duration(ns - d.start_ns)}</small>;
  return (
    <aside class="detail" aria-label="Selected span">
      <div>
        <h2>
          <Swatch color={classes[d.class]?.key ?? "plain"} />
          {d.label} <small>for</small> {duration(lengthNs)}
        </h2>
        <dl>
          <dt>From</dt>
          <dd>{instant(d.start_ns, Math.max(1, lengthNs / 100))}</dd>
          {d.goroutine !== undefined && (
            <>
              <dt>Goroutine</dt>
              <dd>
                {d.goroutine} {d.group && <a href={linkTo("goroutines", { group: d.group })}>{shortName(d.group)}</a>}
              </dd>
            </>
          )}
          {row?.task && (
            <>
              <dt>Task</dt>
              <dd>{row.task.incomplete ? row.task.id : <a href={taskLink(row.task.id)}>{row.task.id}</a>}</dd>
            </>
          )}
          {d.region && (
            <>
              <dt>Region</dt>
              <dd>{d.region}</dd>
            </>
          )}
          {d.waker && (
            <>
              <dt>Woken by</dt>
              <dd>
                <button type="button" onClick={() => d.waker && follow(d.waker)}>
                  goroutine {d.waker.goroutine}
                </button>
              </dd>
            </>
          )}
          {d.woke.length > 0 && (
            <>
              <dt>Woke</dt>
              <dd>
                {d.woke.map((link) => (
                  <button type="button" key={link.time_ns} onClick={() => follow(link)}>
                    {link.goroutine}
                  </button>
                ))}
                {cutNote(d.woke, d.woke_count)}
              </dd>
            </>
          )}
        </dl>
      </div>
      {stackOf(d.end_stack.length > 0 ? "At its start" : "Stack", d.start_stack)}
      {stackOf("At its end", d.end_stack)}
      {stackOf("The waker's stack", d.waker?.stack)}
      {d.logs.length > 0 && (
        <div>
          <h3>Logs{cutNote(d.logs, d.log_count)}</h3>
          {d.logs.map((log) => (
            <div key={log.time_ns}>
              {after(log.time_ns)} <b>{log.category}</b> {log.message.trim() || <small>(no message)</small>}
            </div>
          ))}
        </div>
      )}
      {d.samples.length > 0 && (
        <div>
          <h3>CPU samples{cutNote(d.samples, d.sample_count)}</h3>
          {d.samples.map((sample) => (
            <div key={sample.time_ns}>
              {after(sample.time_ns)} <PlaceName place={sample} />
            </div>
          ))}
        </div>
      )}
    </aside>
  );
}

export function RangePanel({ range }: { range: Stretch }) {
  return (
    <aside class="toolbar range" aria-label="Selected range">
      <b>{duration(range.to - range.from)} selected.</b> For just this range:
      <a class="button" href={linkTo("flame", { type: "wall" })}>
        Flame graphs
      </a>
      <a class="button" href={linkTo("overview")}>
        Findings
      </a>
      <a class="button" href={linkTo("goroutines")}>
        Goroutines
      </a>
      <a class="button" href={linkTo("tasks")}>
        Tasks
      </a>
      <a href={linkWith({ range: undefined })}>Clear</a>
    </aside>
  );
}

const keys = [
  ["W, S", "zoom in and out at the pointer"],
  ["A, D", "pan left and right"],
  ["Drag", "pan"],
  ["Ctrl + wheel, pinch", "zoom; so does the wheel on the ruler"],
  ["Shift + wheel, swipe", "pan"],
  ["Shift + drag", "select a range; so does a drag on the ruler"],
  ["R", "select what is in view as the range"],
  ["↑, ↓", "select the span in the row above or below"],
  ["←, →", "select the span before or after"],
  ["[, ]", "follow the arrow to the waker, or to the first one woken"],
  ["F", "zoom to the selected span or range"],
  ["0", "show the whole trace"],
  ["C", "show or hide the critical path"],
  ["/", "search"],
  ["Esc", "clear the selection"],
  ["?", "show or hide this list"],
];

export function KeysPanel() {
  return (
    <aside class="card keys" aria-label="Keys">
      <h2>Keys</h2>
      <dl>
        {keys.map(([key, meaning]) => (
          <>
            <dt key={key}>
              <kbd>{key}</kbd>
            </dt>
            <dd>{meaning}</dd>
          </>
        ))}
      </dl>
      <p class="faint">Ticks under a span are CPU samples, and yellow ones above it are logs.</p>
    </aside>
  );
}
