import type { Finding, Report } from "../model";
import { type Changes, stretchText, timelineLink } from "../route";

const [running, runnable, syscall, sync] = [0, 2, 3, 5];

/** What kind of span shows a finding. The others show on their critical path. */
function likenessOf({ id, culprit, inside }: Finding): Changes | undefined {
  const calls = culprit?.func;
  const likenesses: Record<string, Changes> = {
    "lock-contention": { class: sync, calls: "Mutex)." },
    "scheduler-latency": { class: runnable },
    "syscall-heavy": { class: syscall, calls },
    "cpu-hotspot": { class: running, calls: inside?.func ?? calls },
    "slow-disk": { class: syscall, calls },
    "pool-exhausted": { class: sync, calls },
    // A client waits for the network itself, or on a channel for the goroutine that does.
    "repeated-calls": { calls },
    "connection-churn": { calls },
    "goroutine-leak": { calls },
    "pile-up": { calls },
    "hung-test": { calls },
    deadlock: { calls },
    "stop-the-world": { track: "pauses", calls },
    "forced-gc": { track: "gc", calls },
    "gc-pressure": { track: "gc" },
    "memory-limit": { track: "gc" },
  };
  return likenesses[id];
}

/** Opens a finding's time, and has the timeline seek a span that shows it. */
export function linkOfFinding(finding: Finding, report: Report): string | undefined {
  const { from_ns: from, to_ns: to } = finding;
  if (from === undefined || to === undefined) return undefined;
  if (finding.id === "heap-growth") return timelineLink({ from, to });
  const task = report.tasks
    ?.flatMap((t) => t.slowest)
    .find((slow) => slow.start_ns === from && slow.duration_ns === to - from)?.task;
  const likeness = likenessOf(finding);
  if (task || !likeness)
    return timelineLink({ from, to }, { path: task ? `task${task}` : stretchText({ from, to }), seek: 1 });
  const given = Object.entries({ ...likeness, from, to: Math.max(to, from + 1) }).filter(
    ([, value]) => value !== undefined,
  );
  return timelineLink(
    { from, to },
    { like: String(new URLSearchParams(given.map(([name, value]) => [name, String(value)]))) },
  );
}

/** What to seek if no span is alike. A span has only the stack of its start, which may lack the function. */
export function nextBest(params: URLSearchParams): Changes {
  const like = new URLSearchParams(params.get("like") ?? "");
  if (like.get("class") === String(running) && like.has("calls")) {
    like.delete("calls");
    return { like: String(like) };
  }
  return { like: undefined, path: params.get("mark") ?? "all", seek: 1 };
}
