import { classes } from "../classes";
import { duration, instant, shortName } from "../format";
import type { Detail, Link, Place } from "../model";
import { PlaceName, Stack, Swatch } from "../parts/bars";
import { linkTo, linkWith, type Stretch } from "../route";

const stackOf = (title: string, frames: Place[] | undefined) =>
  frames &&
  frames.length > 0 && (
    <div>
      <h3>{title}</h3>
      <Stack frames={frames} />
    </div>
  );

export function DetailPanel({ detail: d, follow }: { detail: Detail; follow: (link: Link) => void }) {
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
          <h3>Logs</h3>
          {d.logs.map((log) => (
            <div key={log.time_ns}>
              {after(log.time_ns)} <b>{log.category}</b> {log.message}
            </div>
          ))}
        </div>
      )}
      {d.samples.length > 0 && (
        <div>
          <h3>CPU samples</h3>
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
