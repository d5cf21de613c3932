package parquet

import (
	"slices"
	"time"

	pq "github.com/parquet-go/parquet-go"
)

// Table is the name of a table, and of its folder. docs/reference/export-parquet.md describes the columns.
type Table string

// The tables.
const (
	Recordings Table = "recordings"
	Stacks     Table = "stacks"
	Spans      Table = "spans"
	Goroutines Table = "goroutines"
	Tasks      Table = "tasks"
	Regions    Table = "regions"
	GCCycles   Table = "gc_cycles"
	Pauses     Table = "pauses"
	Samples    Table = "samples"
	Profiles   Table = "profiles"
	Findings   Table = "findings"
)

// Tables lists them all. The first two are always written, since the others refer to them.
var Tables = []Table{
	Recordings, Stacks, Spans, Goroutines, Tasks, Regions, GCCycles, Pauses, Samples, Profiles, Findings,
}

var rowTypes = map[Table]any{
	Recordings: recordingRow{}, Stacks: stackRow{}, Spans: spanRow{},
	Goroutines: goroutineRow{}, Tasks: taskRow{}, Regions: regionRow{},
	GCCycles: cycleRow{}, Pauses: pauseRow{}, Samples: sampleRow{}, Profiles: profileRow{}, Findings: findingRow{},
}

func (t Table) isFromTrace() bool {
	return slices.Contains([]Table{Spans, Goroutines, Tasks, Regions, GCCycles, Pauses, Samples}, t)
}

func (t Table) schema() *pq.Schema { return pq.NewSchema(string(t), pq.SchemaOf(rowTypes[t])) }

// An optional field is NULL where it is zero, so one for which 0 is a value is a pointer.
// Integers are signed, since some engines have no others.

type recordingRow struct {
	Start      int64    `parquet:"start_time,optional,timestamp(microsecond)"`
	End        int64    `parquet:"end_time,optional,timestamp(microsecond)"`
	Version    string   `parquet:"version,optional"`
	Host       string   `parquet:"host,optional"`
	Path       string   `parquet:"path"`
	Producer   string   `parquet:"producer,optional"`
	Trigger    string   `parquet:"triggered_by,optional"`
	GoVersion  string   `parquet:"go_version,optional"`
	GOMAXPROCS int64    `parquet:"gomaxprocs,optional"`
	CPUTime    int64    `parquet:"cpu_time_ns,optional"`
	TraceStart int64    `parquet:"trace_start_time,optional,timestamp(microsecond)"`
	Trace      *int64   `parquet:"trace_ns"`
	Goroutines *int64   `parquet:"goroutines"`
	GCCycles   *int64   `parquet:"gc_cycles"`
	STW        *int64   `parquet:"stw_ns"`
	GCPause    int64    `parquet:"gc_pause_bound_ns,optional"`
	Partial    bool     `parquet:"partial"`
	Warnings   []string `parquet:"warnings,list"`
	Tables     []string `parquet:"exported,list"`
	Bytes      int64    `parquet:"bytes"`
}

type stackRow struct {
	Stack int64    `parquet:"stack"`
	Func  string   `parquet:"func,optional"`
	File  string   `parquet:"file,optional"`
	Line  int64    `parquet:"line,optional"`
	Funcs []string `parquet:"funcs,list"`
	Files []string `parquet:"files,list"`
	Lines []int64  `parquet:"lines,list"`
}

// Rows come in the order of their ends, which therefore take far fewer bytes than their starts would.
type spanRow struct {
	Goroutine int64  `parquet:"goroutine"`
	End       int64  `parquet:"end_ns,delta"`
	Duration  int64  `parquet:"duration_ns"`
	State     string `parquet:"state,dict"`
	Stack     int64  `parquet:"stack,dict"`
	Processor int32  `parquet:"processor,dict"`
	WokenBy   int64  `parquet:"woken_by"`
}

type goroutineRow struct {
	Goroutine int64  `parquet:"goroutine,delta"`
	Group     string `parquet:"group_name,dict"`
	Runtime   bool   `parquet:"runtime"`
	End       int64  `parquet:"end_ns,delta"`
	Duration  int64  `parquet:"duration_ns"`
	Alive     bool   `parquet:"alive"`
	CreatedBy int64  `parquet:"created_by"`
	Stack     int64  `parquet:"stack,dict"`
	Exec      int64  `parquet:"exec_ns"`
	SchedWait int64  `parquet:"sched_wait_ns"`
	Syscall   int64  `parquet:"syscall_ns"`
	Blocked   int64  `parquet:"blocked_ns"`
}

type regionRow struct {
	Name       string           `parquet:"name,dict"`
	Task       int64            `parquet:"task,delta"`
	Goroutine  int64            `parquet:"goroutine"`
	End        int64            `parquet:"end_ns,delta"`
	Duration   int64            `parquet:"duration_ns"`
	Incomplete bool             `parquet:"incomplete"`
	Stack      int64            `parquet:"stack,dict"`
	Exec       *int64           `parquet:"exec_ns"`
	Assist     *int64           `parquet:"gc_assist_ns"`
	SchedWait  *int64           `parquet:"sched_wait_ns"`
	Syscall    *int64           `parquet:"syscall_ns"`
	Blocked    *int64           `parquet:"blocked_ns"`
	Block      map[string]int64 `parquet:"block_ns"`
}

type taskRow struct {
	regionRow
	Parent     int64  `parquet:"parent_task"`
	TraceID    string `parquet:"trace_id,optional"`
	SpanID     string `parquet:"span_id,optional"`
	ParentSpan string `parquet:"parent_span_id,optional"`
}

type cycleRow struct {
	End        int64 `parquet:"end_ns,delta"`
	Duration   int64 `parquet:"duration_ns"`
	Incomplete bool  `parquet:"incomplete"`
	Stack      int64 `parquet:"stack,dict"`
	Live       int64 `parquet:"live_heap_bytes,optional"`
	Goal       int64 `parquet:"next_goal_bytes,optional"`
}

type pauseRow struct {
	End       int64  `parquet:"end_ns,delta"`
	Duration  int64  `parquet:"duration_ns"`
	Reason    string `parquet:"reason,dict"`
	Goroutine int64  `parquet:"goroutine"`
	Stack     int64  `parquet:"stack,dict"`
}

type sampleRow struct {
	Time      int64 `parquet:"time_ns,delta"`
	Goroutine int64 `parquet:"goroutine"`
	Stack     int64 `parquet:"stack,dict"`
}

type profileRow struct {
	Type   string            `parquet:"type,dict"`
	Source string            `parquet:"source,dict"`
	Stack  int64             `parquet:"stack"`
	Value  int64             `parquet:"value"`
	Unit   string            `parquet:"unit,dict"`
	Events int64             `parquet:"events,optional"`
	Window int64             `parquet:"window_ns,optional"`
	Labels map[string]string `parquet:"labels"`
}

type findingRow struct {
	Number    int64              `parquet:"number"`
	SymptomOf int64              `parquet:"symptom_of,optional"`
	ID        string             `parquet:"id"`
	Severity  string             `parquet:"severity"`
	Summary   string             `parquet:"summary"`
	Advice    string             `parquet:"advice"`
	Func      string             `parquet:"func,optional"`
	File      string             `parquet:"file,optional"`
	Line      int64              `parquet:"line,optional"`
	CostKind  string             `parquet:"cost_kind"`
	Cost      int64              `parquet:"cost_ns,optional"`
	From      *int64             `parquet:"from_ns"`
	To        *int64             `parquet:"to_ns"`
	Evidence  map[string]float64 `parquet:"evidence"`

	// Files of older releases lack these, so the shipped SQL declares them itself.
	Inside     string `parquet:"inside,optional"`
	InsideFile string `parquet:"inside_file,optional"`
	InsideLine int64  `parquet:"inside_line,optional"`
	Via        string `parquet:"via,optional"`
	Task       string `parquet:"task,optional"`
}

func timestamp(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMicro()
}
