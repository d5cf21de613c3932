import type { Finding, Report } from "../model";
import { type Changes, likenessLink, timelineLink } from "../route";

const [running, runnable, syscall, sync] = [0, 2, 3, 5];

/** What kind of span shows a finding. For most it is the longest one at the culprit's line. */
function likenessOf({ id, culprit, inside }: Finding): Changes {
  const at = { func: culprit?.func, line: culprit?.line };
  const likenesses: Record<string, Changes> = {
    "lock-contention": { ...at, holds: 1 },
    "scheduler-latency": { class: runnable },
    "cpu-starved": { class: running },
    "syscall-heavy": { ...at, class: syscall },
    "slow-disk": { ...at, class: syscall },
    "cpu-hotspot": { class: running, func: (inside ?? culprit)?.func },
    "underused-cores": { class: running, func: culprit?.func },
    "pool-exhausted": { ...at, class: sync },
    "stop-the-world": { ...at, track: "pauses" },
    "forced-gc": { ...at, track: "gc" },
    "gc-pressure": { track: "gc" },
    "memory-limit": { track: "gc" },
  };
  return likenesses[id] ?? at;
}

/** Opens a finding's time, with a span that shows it. If that time is one task's, its path shows too. */
export function linkOfFinding(finding: Finding, report: Report): string | undefined {
  const { from_ns: from, to_ns: to } = finding;
  if (from === undefined || to === undefined) return undefined;
  const likeness = likenessOf(finding);
  const isOfNoSpan = finding.id === "heap-growth" || Object.values(likeness).every((value) => value === undefined);
  const task = report.tasks
    ?.flatMap((t) => t.slowest)
    .find((slow) => slow.start_ns === from && slow.duration_ns === to - from && !slow.incomplete)?.task;
  const path = { path: task && `task${task}` };
  return isOfNoSpan ? timelineLink({ from, to }, path) : likenessLink({ from, to }, likeness, path);
}
