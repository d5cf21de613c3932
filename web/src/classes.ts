// The kinds of time that have a colour, in the server's order. Each has a variable in styles/theme.css.
import type { Annotation, Breakdown } from "./model";

export const classes = [
  { key: "running", label: "running" },
  { key: "gc", label: "GC work" },
  { key: "runnable", label: "runnable" },
  { key: "syscall", label: "system call" },
  { key: "network", label: "network" },
  { key: "sync", label: "channel or lock" },
  { key: "resting", label: "asleep or idle" },
  { key: "plain", label: "region or pause" },
] as const;

export type ClassKey = (typeof classes)[number]["key"];
export interface Part {
  label: string;
  value: number;
  color: ClassKey;
}

export function classOfState(state: string): ClassKey {
  if (state === "running") return "running";
  if (/^GC (assist|sweep|mark|idle)|until GC/.test(state)) return "gc";
  if (state === "runnable" || state === "preempted") return "runnable";
  if (state.includes("syscall")) return "syscall";
  if (["network", "sql", "http", "grpc", "redis"].includes(state)) return "network";
  if (state === "stop-the-world") return "plain";
  return /^(pool$|lock$|select|sync$|sync\.|chan|coroutine)/.test(state) ? "sync" : "resting";
}

export function partsOfStates(times: Record<string, number>): Part[] {
  const order = (part: Part) => classes.findIndex((c) => c.key === part.color);
  return Object.entries(times)
    .filter(([, value]) => value > 0)
    .map(([label, value]) => ({ label, value, color: classOfState(label) }))
    .sort((a, b) => order(a) - order(b));
}

export function partsOfBreakdown(b: Breakdown): Part[] {
  return partsOfStates({
    running: b.exec_ns - b.gc_assist_ns - b.gc_sweep_ns,
    "GC assist": b.gc_assist_ns,
    "GC sweep": b.gc_sweep_ns,
    runnable: b.sched_wait_ns,
    syscall: b.syscall_ns,
    ...b.block_ns,
  });
}

/** A task's mean time along its critical path, the largest part first. */
export const partsOfSpent = (task: Annotation): Part[] =>
  partsOfStates(task.spent_ns ?? {}).sort((a, b) => b.value - a.value);
