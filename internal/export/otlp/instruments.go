package otlp

import (
	"cmp"
	runtimemetrics "runtime/metrics"
	"strings"

	commonpb "go.opentelemetry.io/proto/slim/otlp/common/v1"
)

type instrumentKind int

const (
	gauge instrumentKind = iota
	upDownCounter
	counter
)

// instrument is how a runtime metric is exported. Whether it is a histogram shows in its value.
type instrument struct {
	name, unit string
	kind       instrumentKind
	attributes []*commonpb.KeyValue
}

const (
	memoryLimit = "/gc/gomemlimit:bytes"
	gcPauses    = "/sched/pauses/total/gc:seconds"
)

// conventional are the runtime's metrics that OpenTelemetry's semantic conventions give a name.
var conventional = map[string]instrument{
	memoryLimit:                    {"go.memory.limit", "By", upDownCounter, nil},
	"/gc/heap/allocs:bytes":        {"go.memory.allocated", "By", counter, nil},
	"/gc/heap/allocs:objects":      {"go.memory.allocations", "{allocation}", counter, nil},
	"/gc/heap/goal:bytes":          {"go.memory.gc.goal", "By", upDownCounter, nil},
	"/gc/cycles/total:gc-cycles":   {"go.memory.gc.cycles", "{gc_cycle}", counter, nil},
	gcPauses:                       {"go.memory.gc.pause.duration", "s", counter, nil},
	"/sched/goroutines:goroutines": {"go.goroutine.count", "{goroutine}", upDownCounter, nil},
	"/sched/gomaxprocs:threads":    {"go.processor.limit", "{thread}", upDownCounter, nil},
	"/sched/latencies:seconds":     {"go.schedule.duration", "s", counter, nil},
	"/gc/gogc:percent":             {"go.config.gogc", "%", upDownCounter, nil},
}

func memoryUsed(memoryType string) *instrument {
	return &instrument{
		"go.memory.used", "By", upDownCounter, []*commonpb.KeyValue{attribute("go.memory.type", memoryType)},
	}
}

var unitSymbols = map[string]string{"bytes": "By", "seconds": "s", "cpu-seconds": "s", "percent": "%"}

// instrumentOf returns nil for a metric that only repeats others.
func instrumentOf(metric string) *instrument {
	if known, ok := conventional[metric]; ok {
		return &known
	}
	path, unit, _ := strings.Cut(metric, ":")
	class, isCPU := strings.CutPrefix(path, "/cpu/classes/")
	switch {
	case metric == "/gc/pauses:seconds", isCPU && strings.HasSuffix(path, "/total"):
		return nil // the old name of gcPauses, and sums
	case isCPU:
		state, _, _ := strings.Cut(class, "/")
		return &instrument{"go.cpu.time", "s", counter, []*commonpb.KeyValue{
			attribute("go.cpu.state", snakeCase(state)), attribute("go.cpu.detailed_state", class),
		}}
	}
	// The unit is part of the name, as two metrics may differ in nothing else.
	other := &instrument{name: "goscope", unit: cmp.Or(unitSymbols[unit], "{"+snakeCase(unit)+"}")}
	for part := range strings.SplitSeq(path+"/"+unit, "/") {
		part = snakeCase(part)
		if part != "" {
			other.name += "." + part
		}
	}

	// A metric of a later Go than goscope's own stays a gauge, which claims nothing.
	for _, description := range runtimemetrics.All() {
		if description.Name == metric && description.Cumulative || isGodebug(metric) {
			other.kind = counter
		}
	}
	return other
}

func isGodebug(metric string) bool {
	return strings.HasPrefix(metric, "/godebug/non-default-behavior/")
}
