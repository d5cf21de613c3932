// What the server sends. docs/reference/json.md describes the report; the rest is in internal/viewer and internal/timeline.
import type { CallBar, Traced } from "./calls/model";

export interface Place {
  func: string;
  file: string;
  line: number;
}

export interface Breakdown {
  total_ns: number;
  exec_ns: number;
  sched_wait_ns: number;
  syscall_ns: number;
  gc_assist_ns: number;
  gc_sweep_ns: number;
  block_ns: Record<string, number>;
}

export interface Goroutine extends Breakdown {
  id: number;
  start_ns: number;
  alive: boolean;
}
export interface Group extends Breakdown {
  name: string;
  count: number;
  runtime: boolean;
  alive: number;
  created_at?: Place;
  goroutines: Goroutine[];
}

export interface Bucket {
  from_ns: number;
  to_ns: number;
  count: number;
}
export interface Distribution {
  total_ns?: number;
  p50_ns?: number;
  p90_ns?: number;
  p99_ns?: number;
  max_ns?: number;
  histogram?: Bucket[];
}

export interface Instance {
  task?: number;
  trace_id?: string;
  goroutine: number;
  start_ns: number;
  duration_ns: number;
  incomplete: boolean;
  states?: Breakdown;
  logs?: { time_ns: number; category: string; message: string }[];
}

export interface Tail {
  typical_count: number;
  slow_count: number;
  typical_ns: number;
  slow_ns: number;
  parts: (Place & { state: string; typical_ns: number; slow_ns: number })[];
}

export interface Annotation extends Distribution {
  name: string;
  count: number;
  incomplete: number;
  at_least?: { p50?: boolean; p90?: boolean; p99?: boolean; max?: boolean };
  states?: Breakdown;
  slowest: Instance[];
  tail?: Tail;
}

export interface Answer {
  subject: string;
  summary: string;
  time_ns: number;
  parts: { state: string; time_ns: number; culprit?: Place; inside?: Place }[];
}

export interface Finding {
  id: string;
  severity: string;
  summary: string;
  advice: string;
  culprit?: Place;
  inside?: Place;
  via?: Place;
  task?: string;
  command: string;
  cost_kind: string;
  cost_ns?: number;
  from_ns?: number;
  to_ns?: number;
  symptoms?: Finding[];
}

export interface Path {
  duration_ns: number;
  states_ns: Record<string, number>;
  parts: (Place & { state: string; time_ns: number })[];
}

export interface Processors {
  gomaxprocs: number;
  mean_busy: number;
  program_ns: number;
  gc_ns: number;
  syscall_ns: number;
  runtime_ns: number;
  idle_ns: number;
  timeline: { start_ns: number; mean_busy: number }[];
}

export interface GC {
  cycles: number;
  active_ns: number;
  stw_ns: number;
  assist_ns: number;
  background_ns: number;
  pauses: (Distribution & { reason: string; count: number; longest_start_ns: number; longest_by?: Place })[];
  heap?: { peak_bytes: number; timeline: { start_ns: number; heap_bytes?: number; goal_bytes?: number }[] };
  mmu: { window_ns: number; utilization: number; worst_start_ns: number }[];
  mmu_counts: string[];
}

export interface Hop {
  goroutine: number;
  start_ns: number;
  end_ns: number;
}

export interface Report extends Traced {
  warnings: string[];
  caveats: { id: string; text: string }[];
  recording: { path: string; service?: string; go_version?: string; cpu_time_ns?: number };
  answer?: Answer;
  findings: Finding[];
  trace?: { duration_ns: number; from_ns: number; to_ns: number; goroutines: number };
  groups?: Group[];
  tasks?: Annotation[];
  regions?: Annotation[];
  gc?: GC;
  processors?: Processors;
  sched_latency?: Distribution;
  cpu?: { samples: number; functions: (Place & { samples: number })[] };
  cpu_profile?: { total: number; with_library: (Place & { flat: number })[] };
  memory?: { allocated?: { bytes: number; by_bytes: (Place & { bytes: number })[] } };
  stacks?: { goroutines: number; cause?: string; groups: (Place & { count: number; runtime: boolean; state?: string; stack: Place[] })[] };
  critical_path?: Path;
  trail?: { hops: Hop[]; cut: boolean };
}

export interface About {
  recordings: string[];
  older?: string;
  profiles: string[];
  trace_types: string[];
}
export interface MetricLine {
  name: string;
  times_ns: number[];
  values: number[];
}

export interface Flame {
  unit: string;
  functions: string[];
  users: boolean[];
  warnings: string[];
  basis?: string;
  stacks: { calls: number[]; value: number; older?: number }[];
}

export interface Listing {
  file: string;
  has_source: boolean;
  not_inlined?: string;
  lines: { number: number; flat: number; cum: number; text: string; notes?: string[] }[];
}

export interface TimelineIndex {
  duration_ns: number;
  processors: string[];
  threads: string[];
}
export interface Item {
  id: number;
  start_ns: number;
  end_ns: number;
  goroutine: number;
  incomplete: boolean;
}
export interface Items {
  items: Item[];
  more: boolean;
}
export interface Span {
  start_ns: number;
  end_ns: number;
  class: number;
  label: string;
  goroutine?: number;
}
export interface Layer {
  spans?: Span[];
  shares?: string;
}
export interface RowData {
  group?: string;
  states?: Layer;
  regions?: Layer;
  marks?: { samples: number[]; logs: number[] };
  levels?: number[][];
  calls?: CallBar[];
}
export interface Link {
  goroutine: number;
  time_ns: number;
  stack?: Place[];
}

export interface Detail extends Span {
  group?: string;
  region?: string;
  start_stack: Place[];
  end_stack: Place[];
  waker?: Link;
  woke: Link[];
  logs: { time_ns: number; category: string; message: string }[];
  samples: (Place & { time_ns: number })[];
}

export interface Example {
  track: string;
  start_ns: number;
  end_ns: number;
}
