package metrics

// Memory divides a process's memory at one reading. The parts up to Total add up to it.
type Memory struct {
	// Objects is LiveHeap and Garbage, which are nil until a GC cycle has told them apart.
	Objects  int64  `json:"objects_bytes"`
	LiveHeap *int64 `json:"live_heap_bytes,omitempty"`
	Garbage  *int64 `json:"garbage_bytes,omitempty"`
	// Exact says that a snapshot at the end told them apart, so that Garbage has no newer objects.
	Exact bool `json:"exact,omitempty"`

	FreeHeap  int64 `json:"free_heap_bytes"`
	Stacks    int64 `json:"stacks_bytes"`
	Profiling int64 `json:"profiling_bytes"`
	Runtime   int64 `json:"runtime_bytes"`
	Total     int64 `json:"total_bytes"`

	// Outside is RSS less Total. It is negative where pages were never touched, or are swapped out.
	Outside *int64 `json:"outside_bytes,omitempty"`
	RSS     int64  `json:"rss_bytes,omitempty"`
}

const (
	classes     = "/memory/classes/"
	heapObjects = classes + "heap/objects:bytes"
	liveHeap    = "/gc/heap/live:bytes"
)

func stackBytes(r *Reading) float64 {
	return r.sum(classes+"heap/stacks:bytes", classes+"os-stacks:bytes")
}

func memoryOf(r *Reading) *Memory {
	mapped, ok := r.Number(classes + "total:bytes")
	if !ok || mapped > 1<<60 {
		return nil
	}
	part := func(bytes float64) int64 { return int64(min(bytes, mapped)) }
	m := &Memory{
		Objects:   part(r.sum(heapObjects)),
		FreeHeap:  part(r.sum(classes+"heap/free:bytes", classes+"heap/unused:bytes")),
		Stacks:    part(stackBytes(r)),
		Profiling: part(r.sum(classes + "profiling/buckets:bytes")),
		Total:     int64(mapped) - part(r.sum(classes+"heap/released:bytes")),
		RSS:       max(0, r.Process.RSS),
	}
	// By subtraction, so that a class of a later release is counted.
	m.Runtime = m.Total - m.Objects - m.FreeHeap - m.Stacks - m.Profiling
	if live := min(part(r.sum(liveHeap)), m.Objects); live > 0 {
		m.LiveHeap, m.Garbage = &live, new(m.Objects-live)
	}
	if m.RSS > 0 {
		m.Outside = new(m.RSS - m.Total)
	}
	return m
}

// WithLive returns the parts with a live heap that is known better than the last GC cycle does.
func (m Memory) WithLive(live int64) *Memory {
	live = min(live, m.Objects)
	m.LiveHeap, m.Garbage, m.Exact = &live, new(m.Objects-live), true
	return &m
}
