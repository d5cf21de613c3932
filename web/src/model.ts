// Code generated from the server's Go types by 'make web'. DO NOT EDIT.

export interface Answers {
  "about": About;
  "call-depths": Record<string, number>;
  "dumped": Dumped[];
  "example": ExampleAnswer;
  "flame": Flame;
  "items": Items;
  "members": Members;
  "metrics": Line[];
  "near": number;
  "path": Goroutines;
  "report": Report;
  "request": RequestAnswer;
  "rows": RowData[];
  "search": Found;
  "source": Listing;
  "span": SpanAnswer;
  "task": Waterfall;
  "tests": Record<string, TestStretch[]>;
  "timeline": Progress;
}

export interface About {
  recordings: string[];
  damaged: string[];
  older?: string;
  profiles: string[];
  trace_types: string[];
}

export interface Allocated extends DigestSpan, Objects {
  by_count: Allocation[];
}

export interface Allocation extends Place {
  bytes: number;
  objects: number;
  samples?: number;
  via?: string;
  escapes?: string[];
}

export interface AnalysisSummary {
  trace: Trace;
  groups: Group[];
  tasks: Annotation[];
  regions: Annotation[];
  logs: LogCategory[];
  gc: GC;
  processors?: Processors;
  sched_latency: SchedLatency;
  cpu?: CPU;
  critical_path?: CriticalPath;
}

export interface Annotation extends Partial<Distribution> {
  name: string;
  count: number;
  incomplete: number;
  at_least?: AtLeast;
  states?: Breakdown;
  sites: Site[];
  slowest: Instance[];
  tail?: Tail;
  kind?: string;
  handler?: Place;
  streams?: boolean;
  calls?: Call[];
  spent_ns?: Record<string, number>;
  critical_ns?: number;
  parallel?: boolean;
  benchmark?: boolean;
  request?: boolean;
}

export interface Answer {
  subject: string;
  summary: string;
  time_ns: number;
  tail?: string;
  serial?: Serial;
  parts: AnswerPart[];
}

export interface AnswerPart {
  state: string;
  time_ns: number;
  culprit?: Place;
  inside?: Place;
}

export interface AtLeast {
  p50?: boolean;
  p90?: boolean;
  p99?: boolean;
  max?: boolean;
}

export interface BenchmarkRun {
  name: string;
  ops: number;
  time_ns: number;
  cpu_time_ns: number;
  bytes: number;
  allocs: number;
}

export interface Branch {
  func: string;
  count: number;
  total_ns: number;
  self_ns: number;
  callees: Branch[];
}

export interface Breakdown {
  total_ns: number;
  exec_ns: number;
  sched_wait_ns: number;
  syscall_ns: number;
  block_ns: Record<string, number>;
  gc_assist_ns: number;
  gc_sweep_ns: number;
  syscall_blocked_ns: number;
}

export interface Bucket {
  from_ns: number;
  to_ns: number;
  count: number;
}

export interface BusyStep {
  start_ns: number;
  mean_busy: number;
}

export interface CPU {
  samples: number;
  functions: Hotspot[];
}

export interface Call extends Place {
  kind: string;
  per_task: number;
  time_ns: number;
}

export interface CallBar {
  start_ns: number;
  end_ns: number;
  depth: number;
  func: string;
  count: number;
  incomplete?: boolean;
}

export interface CallsFunction extends Partial<States>, Partial<Spread> {
  func: string;
  file: string;
  line: number;
  count: number;
  incomplete: number;
  total_ns: number;
  self_ns: number;
}

export interface CallsSummary {
  calls: Timed[];
  call_tree: Branch[];
  call_probe_ns: number;
  calls_kept_from_ns: number;
}

export interface Caveat {
  id: string;
  text: string;
}

export interface Change {
  name: string;
  first: number;
  last: number;
}

export interface Compared {
  func: string;
  go_profile_ns: number;
  perf_ns: number;
  kernel_ns?: number;
  c_ns: number;
}

export interface Comparison {
  event: string;
  perf_ns: number;
  perf_all_ns: number;
  go_profile_ns?: number;
  process_cpu_ns?: number;
  functions: Compared[];
}

export interface Contention {
  lock_holders?: Waits;
  lock_waiters?: Waits;
  other_waiters?: Waits;
}

export interface CriticalPart extends Place {
  state: string;
  time_ns: number;
  waiter?: Place;
}

export interface CriticalPath {
  of: string;
  task?: number;
  from_ns: number;
  duration_ns: number;
  states_ns: Record<string, number>;
  parts: CriticalPart[];
  longest_steps: CriticalStep[];
}

export interface CriticalStep extends CriticalPart {
  start_ns: number;
}

export interface Detail extends TimelineSpan {
  group?: string;
  region?: string;
  start_stack: Place[];
  end_stack: Place[];
  waker?: Link;
  woke: Link[];
  logs: Log[];
  samples: Sample[];
  woke_count: number;
  log_count: number;
  sample_count: number;
}

export interface Digest extends Partial<CallsSummary> {
  caveats: Caveat[];
  cpu_profile?: Functions;
  other_profile?: Functions;
  memory?: DigestMemory;
  contention?: Contention;
  stacks?: Stacks;
  leaks?: Stacks;
  metrics?: MetricsSummary;
  perf?: PerfSummary;
}

export interface DigestFunction extends Place {
  flat: number;
  cum: number;
  not_inlined?: string;
}

export interface DigestMemory {
  allocated?: Allocated;
  in_use?: Objects;
  breakdown?: MetricsMemory;
  holders?: Holder[];
  snapshot?: Snapshot;
}

export interface DigestSpan {
  duration_ns?: number;
}

export interface DigestWait extends Place {
  on?: string;
  count: number;
  total_ns: number;
}

export interface Distribution {
  total_ns: number;
  p50_ns: number;
  p90_ns: number;
  p99_ns: number;
  max_ns: number;
  histogram: Bucket[];
}

export interface Dumped {
  id: number;
  parent?: number;
  wait_ns?: number;
}

export interface DumpedGoroutine extends Place {
  id: number;
  first: number;
}

export interface EventSummary {
  event: string;
  unit: string;
  total: number;
  samples: number;
  go?: number;
  kernel?: number;
  c?: number;
  unknown: number;
  other_threads?: number;
  other_processes?: number;
  functions: PerfFunction[];
  kernel_callers: Source[];
  c_callers: Source[];
  threads: Source[];
  processes: Source[];
}

export interface Example {
  track: string;
  start_ns: number;
  end_ns: number;
}

export interface ExampleAnswer {
  example?: Example;
}

export interface Finding extends Places {
  id: string;
  severity: string;
  summary: string;
  advice: string;
  holder?: string;
  task?: string;
  cost_kind: string;
  cost_ns?: number;
  from_ns?: number;
  to_ns?: number;
  evidence: Record<string, number>;
  waits?: HangWait[];
  command: string;
  symptoms?: Finding[];
}

export interface Flame {
  unit: string;
  measure: string;
  measures?: string[];
  functions: FlameFunction[];
  stacks: FlameStack[];
  warnings: string[];
  basis?: string;
}

export interface FlameFunction {
  name: string;
  kind: string;
}

export interface FlameStack {
  shared: number;
  calls: number[];
  value: number;
  older?: number;
}

export interface Found {
  trace?: string;
  traced?: TracedGoroutine;
  dumped?: DumpedGoroutine;
  functions: Hit[];
  logs: FoundLog[];
  more_logs: boolean;
}

export interface FoundLog extends Log {
  goroutine: number;
}

export interface Functions extends DigestSpan {
  measure: string;
  unit: string;
  total: number;
  samples?: number;
  functions: DigestFunction[];
  with_library: DigestFunction[];
}

export interface GC {
  cycles: number;
  active_ns: number;
  stw_ns: number;
  pauses: Pauses[];
  background_ns: number;
  idle_mark_ns: number;
  assist_ns: number;
  sweep_ns: number;
  assist_blocked_ns: number;
  heap?: Heap;
  mmu_counts: string[];
  mmu: MMUPoint[];
}

export interface Goroutine extends Breakdown {
  id: number;
  start_ns: number;
  alive: boolean;
}

export interface Goroutines {
  stays: Stay[];
  cut: boolean;
}

export interface Group extends Breakdown {
  name: string;
  count: number;
  runtime: boolean;
  alive: number;
  created_at?: Place;
  goroutines: Goroutine[];
}

export interface HangWait extends Place {
  count: number;
  ids?: number[];
  state?: string;
  longest_wait_ns?: number;
  for?: string;
  behind?: number;
  holds?: string;
  held_in?: Place;
  inferred_from?: string;
}

export interface Heap {
  peak_bytes: number;
  goal_at_peak_bytes?: number;
  timeline: HeapStep[];
}

export interface HeapStep {
  start_ns: number;
  heap_bytes?: number;
  goal_bytes?: number;
}

export interface Hit {
  func: string;
  types: string[];
}

export interface Holder {
  path: string;
  type?: string;
  bytes: number;
  objects: number;
  allocated_by?: Place;
  calls?: number;
  short_slices?: ShortSlices;
}

export interface Hotspot extends Place {
  samples: number;
}

export interface Index {
  duration_ns: number;
  processors: string[];
  threads: string[];
}

export interface Instance {
  task?: number;
  parent_task?: number;
  goroutine: number;
  start_ns: number;
  duration_ns: number;
  incomplete: boolean;
  states?: Breakdown;
  logs?: LogEntry[];
  more_logs?: number;
  trace_id?: string;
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

export interface LatencyCause extends Partial<Distribution> {
  cause: string;
  count: number;
}

export interface Layer {
  spans?: TimelineSpan[];
  shares?: string;
}

export interface Leg extends LegKey {
  time_ns: number;
  steps: number;
  stack: Place[];
  waiter?: Place;
  stays: Stay[];
}

export interface LegKey extends Place {
  goroutine: number;
  activity: string;
  state: string;
}

export interface Line {
  name: string;
  metric: string;
  times_ns: number[];
  values: number[];
}

export interface Link {
  goroutine: number;
  time_ns: number;
  stack?: Place[];
}

export interface ListedLeg extends Leg {
  source?: ListingLine[];
}

export interface Listing {
  file: string;
  has_source: boolean;
  not_inlined?: string;
  lines: ListingLine[];
}

export interface ListingLine {
  number: number;
  flat: number;
  cum: number;
  text: string;
  notes?: string[];
}

export interface Log {
  time_ns: number;
  category: string;
  message: string;
}

export interface LogCategory {
  category: string;
  count: number;
  first: LogEntry[];
}

export interface LogEntry {
  time_ns: number;
  task?: number;
  category: string;
  message: string;
}

export interface MMUPoint {
  window_ns: number;
  utilization: number;
  worst_start_ns: number;
}

export interface Marks {
  samples: number[];
  logs: number[];
}

export interface Member {
  id: number;
  start_ns: number;
  end_ns: number;
  alive: boolean;
  times_ns: number[];
  last: TimelineSpan;
  at: Place;
}

export interface Members {
  members: Member[];
  total: number;
}

export interface MetricsMemory {
  objects_bytes: number;
  live_heap_bytes?: number;
  garbage_bytes?: number;
  exact?: boolean;
  free_heap_bytes: number;
  stacks_bytes: number;
  profiling_bytes: number;
  runtime_bytes: number;
  total_bytes: number;
  outside_bytes?: number;
  rss_bytes?: number;
}

export interface MetricsSummary {
  start: string;
  duration_ns: number;
  readings: number;
  cpu_time_ns?: number;
  gc_cycles?: number;
  gc_cpu_share?: number;
  gc_pauses?: Percentiles;
  sched_latency?: Percentiles;
  series: Series[];
  values: Change[];
}

export interface ModelRecording {
  path: string;
  service?: string;
  go_version?: string;
  trigger?: string;
  duration_ns?: number;
  cpu_time_ns?: number;
  benchmarks?: BenchmarkRun[];
}

export interface ModelRequest {
  schema: number;
  warnings: string[];
  request: Request | null;
}

export interface Objects {
  bytes: number;
  objects: number;
  by_bytes: Allocation[];
}

export interface Pauses extends Partial<Distribution> {
  reason: string;
  count: number;
  longest_start_ns: number;
  longest_by?: Place;
}

export interface Percentiles {
  count: number;
  p50_ns?: number;
  p90_ns?: number;
  p99_ns?: number;
  max_ns?: number;
}

export interface PerfFunction {
  func: string;
  flat: number;
  cum: number;
}

export interface PerfSummary {
  duration_ns: number;
  lost_samples?: number;
  events: EventSummary[];
  comparison?: Comparison;
}

export interface Place {
  func: string;
  file: string;
  line: number;
}

export interface Places {
  culprit?: Place;
  inside?: Place;
  via?: Place;
}

export interface ProcessorUse {
  id: number;
  busy_ns: number;
}

export interface Processors {
  gomaxprocs: number;
  capacity_ns: number;
  mean_busy: number;
  program_ns: number;
  gc_ns: number;
  syscall_ns: number;
  runtime_ns: number;
  idle_ns: number;
  each: ProcessorUse[];
  timeline: BusyStep[];
}

export interface Progress {
  done: number;
  index?: Index;
  part?: Index;
}

export interface Report extends Verdict, Partial<AnalysisSummary>, Partial<Digest> {
  schema: number;
  warnings: string[];
  recording: ModelRecording;
}

export interface Request {
  trace_id: string;
  start?: string;
  duration_ns: number;
  incomplete: boolean;
  recordings: RequestRecording[];
  spans: RequestSpan[];
  critical_path: RequestPath;
}

export interface RequestAnswer extends Partial<ModelRequest> {
  missing?: string;
}

export interface RequestPart extends CriticalPart {
  service: string;
  span: string;
  rough?: boolean;
}

export interface RequestPath {
  states_ns: Record<string, number>;
  services_ns: Record<string, number>;
  parts: RequestPart[];
  longest_steps: RequestStep[];
}

export interface RequestRecording {
  path: string;
  service: string;
  host?: string;
  index: number;
  start_ns: number;
  aligned_by: string;
  shift_ns?: number;
}

export interface RequestSpan {
  span_id: string;
  parent_span_id?: string;
  depth: number;
  name: string;
  service: string;
  recording: number;
  task: number;
  goroutine: number;
  start_ns: number;
  duration_ns: number;
  cut?: string;
  queued_ns?: number;
  states?: Breakdown;
  path_ns: number;
  unrecorded_ns?: number;
}

export interface RequestStep extends RequestPart {
  start_ns: number;
  span_id: string;
}

export interface Row {
  group?: string;
  states?: Layer;
  regions?: Layer;
  marks?: Marks;
  levels?: number[][];
}

export interface RowData extends Partial<Row> {
  calls?: CallBar[];
}

export interface Sample extends Place {
  time_ns: number;
}

export interface SchedLatency extends Partial<Distribution> {
  count: number;
  causes: LatencyCause[];
}

export interface Serial {
  tests: number;
  time_ns: number;
  at_once: number;
  saving_ns: number;
  most_saving_ns: number;
}

export interface Series {
  name: string;
  unit: string;
  min: number;
  max: number;
  last: number;
  steps: number[];
}

export interface ShortSlices {
  array_bytes: number;
  used_bytes: number;
}

export interface Site extends Place {
  count: number;
  total_ns: number;
  max_ns: number;
}

export interface Slowest {
  goroutine: number;
  start_ns: number;
  duration_ns: number;
}

export interface Snapshot extends Taking {
  bytes: number;
  objects: number;
  came_late?: boolean;
  caveats: string[];
}

export interface Source {
  name: string;
  value: number;
  most_in: string;
  most_in_value: number;
}

export interface SpanAnswer {
  span?: Detail;
}

export interface Spread {
  p50_ns: number;
  p99_ns: number;
  max_ns: number;
}

export interface StackGroup extends Place {
  count: number;
  runtime: boolean;
  state?: string;
  longest_wait_ns?: number;
  created_by?: Place;
  ids?: number[];
  truncated?: boolean;
  stack: Place[];
  counts?: number[];
  stayed?: number;
}

export interface Stacks {
  goroutines: number;
  cause?: string;
  groups: StackGroup[];
  counts?: number[];
}

export interface States {
  exec_ns: number;
  sched_wait_ns: number;
  syscall_ns: number;
  blocked_ns: number;
}

export interface Stay {
  goroutine: number;
  start_ns: number;
  end_ns: number;
}

export interface Tail {
  typical_count: number;
  slow_count: number;
  typical_ns: number;
  slow_ns: number;
  parts: TailPart[];
}

export interface TailPart extends Place {
  state: string;
  typical_ns: number;
  slow_ns: number;
}

export interface Taking {
  cause: string;
  at_ns: number;
  pause_ns: number;
  at_end: boolean;
  last_live_bytes: number;
  roots_only?: boolean;
}

export interface TestStretch {
  start_ns: number;
  end_ns: number;
  task?: number;
}

export interface Timed extends CallsFunction {
  probes_ns: number;
  too_small: boolean;
  slowest?: Slowest[];
}

export interface TimelineSpan {
  start_ns: number;
  end_ns: number;
  class: number;
  label: string;
  goroutine?: number;
}

export interface Trace {
  duration_ns: number;
  goroutines: number;
  goroutines_alive: number;
  from_ns: number;
  to_ns: number;
  format: string;
  start?: string;
  partial?: boolean;
}

export interface TracedGoroutine extends Item {
  group: string;
}

export interface Verdict {
  answer?: Answer;
  findings?: Finding[];
}

export interface Waits extends DigestSpan {
  total_ns: number;
  sites: DigestWait[];
}

export interface Waterfall {
  name: string;
  start_ns: number;
  duration_ns: number;
  legs: ListedLeg[];
}
