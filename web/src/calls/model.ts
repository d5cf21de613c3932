// The tracing profiler's part of the report, and of the timeline.
import type { Place } from "../model";

export interface TimedFunction extends Place {
  count: number;
  incomplete: number;
  total_ns: number;
  self_ns: number;
  exec_ns?: number;
  sched_wait_ns?: number;
  syscall_ns?: number;
  blocked_ns?: number;
  p50_ns?: number;
  p99_ns?: number;
  max_ns?: number;
  probes_ns: number;
  too_small: boolean;
  slowest?: { goroutine: number; start_ns: number; duration_ns: number }[];
}

export interface Traced {
  calls?: TimedFunction[];
  call_probe_ns?: number;
  calls_kept_from_ns?: number;
}

export interface CallBar {
  start_ns: number;
  end_ns: number;
  depth: number;
  /** Is empty for several calls of different functions. */
  func: string;
  count: number;
  incomplete?: boolean;
}
