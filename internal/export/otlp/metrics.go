package otlp

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	metricspb "go.opentelemetry.io/proto/slim/otlp/metrics/v1"
	resourcepb "go.opentelemetry.io/proto/slim/otlp/resource/v1"
	"google.golang.org/protobuf/proto"

	"github.com/goscope/goscope/internal/export"
	"github.com/goscope/goscope/internal/format/metrics"
)

// The preferences for temporality. Under lowMemory only histograms are deltas: the rest are observed, not counted.
const (
	cumulative = "cumulative"
	delta      = "delta"
	lowMemory  = "lowmemory"
)

// metrics sends every reading of a recording's runtime metrics.
func (x *exporter) metrics(_ context.Context, source *export.Source, out *outbox) error {
	w := &metricWriter{
		out: out, resource: x.resource(source), temporality: x.temporality,
		instruments: map[string]*instrument{}, bounds: map[string][]metrics.Bound{},
		batch: map[string]*metricspb.Metric{},
	}
	w.start = source.ProcessStart()
	var failure error
	warning, err := source.EachReading(func(r *metrics.Reading) {
		if failure == nil {
			failure = w.add(r)
		}
	})
	if warning != "" {
		source.Warn(warning)
	}
	return cmp.Or(failure, w.flush(), err)
}

type metricWriter struct {
	out         *outbox
	resource    *resourcepb.Resource
	temporality string
	// start is the process's. Failing that it is the first reading's time, which is how OTLP says that it is not known.
	start       time.Time
	before, now *metrics.Reading
	instruments map[string]*instrument
	bounds      map[string][]metrics.Bound

	batch        map[string]*metricspb.Metric
	points, size int
}

func (w *metricWriter) add(r *metrics.Reading) error {
	maps.Copy(w.bounds, r.Buckets)
	if !export.IsPlausible(r.Time) || w.now != nil && !r.Time.After(w.now.Time) {
		return nil
	}
	w.before, w.now = w.now, r
	if !export.IsPlausible(w.start) || w.start.After(r.Time) {
		w.start = r.Time
	}
	for _, name := range slices.Sorted(maps.Keys(r.Values)) {
		in, known := w.instruments[name]
		if !known {
			in = instrumentOf(name)
			w.instruments[name] = in
		}
		switch {
		case in == nil:
		case r.Values[name].Counts != nil:
			w.addHistogram(in, name)
		case in.unit == "s", strings.ContainsAny(string(r.Values[name].Number), ".eE"):
			addNumber(w, in, func(r *metrics.Reading) (float64, bool) { return r.Number(name) })
		case isGodebug(name) && r.Values[name].Number == "0":
		default:
			addNumber(w, in, func(r *metrics.Reading) (int64, bool) { return integer(r, name) })
		}
	}
	w.addDerived()
	if w.size < batchBytes {
		return nil
	}
	return w.flush()
}

// integer leaves out the values by which the runtime says "no limit" and "GOGC=off".
func integer(r *metrics.Reading, name string) (int64, bool) {
	n, err := r.Values[name].Number.Int64()
	return n, err == nil && n >= 0 && n != math.MaxInt64
}

func (w *metricWriter) addDerived() {
	const classes = "/memory/classes/"
	stacks := func(r *metrics.Reading) (int64, bool) { return integer(r, classes+"heap/stacks:bytes") }
	addNumber(w, memoryUsed("stack"), stacks)
	addNumber(w, memoryUsed("other"), func(r *metrics.Reading) (int64, bool) {
		total, hasTotal := integer(r, classes+"total:bytes")
		released, hasReleased := integer(r, classes+"heap/released:bytes")
		stacks, hasStacks := stacks(r)
		return total - released - stacks, hasTotal && hasReleased && hasStacks
	})
	addNumber(w, &instrument{"process.memory.usage", "By", upDownCounter, nil}, func(r *metrics.Reading) (int64, bool) {
		return r.Process.RSS, r.Process.RSS > 0
	})
	addNumber(w, &instrument{"process.cpu.time", "s", counter, nil}, func(r *metrics.Reading) (float64, bool) {
		if r.Process.CPUTime == nil {
			return 0, false
		}
		return r.Process.CPUTime.Seconds(), true
	})
}

func temporalityOf(isDelta bool) metricspb.AggregationTemporality {
	if isDelta {
		return metricspb.AggregationTemporality_AGGREGATION_TEMPORALITY_DELTA
	}
	return metricspb.AggregationTemporality_AGGREGATION_TEMPORALITY_CUMULATIVE
}

func addNumber[N int64 | float64](w *metricWriter, in *instrument, valueIn func(*metrics.Reading) (N, bool)) {
	value, ok := valueIn(w.now)
	isDelta := in.kind == counter && w.temporality == delta
	if !ok || isDelta && w.before == nil {
		return
	}
	point := &metricspb.NumberDataPoint{
		Attributes: in.attributes, StartTimeUnixNano: unixNano(w.start), TimeUnixNano: unixNano(w.now.Time),
	}
	if isDelta {
		earlier, ok := valueIn(w.before)
		if !ok {
			return
		}
		value, point.StartTimeUnixNano = max(0, value-earlier), unixNano(w.before.Time)
	}
	switch value := any(value).(type) {
	case int64:
		point.Value = &metricspb.NumberDataPoint_AsInt{AsInt: value}
	case float64:
		point.Value = &metricspb.NumberDataPoint_AsDouble{AsDouble: value}
	}
	m := w.metric(in, func(m *metricspb.Metric) {
		m.Data = &metricspb.Metric_Gauge{Gauge: new(metricspb.Gauge)}
		if in.kind != gauge {
			m.Data = &metricspb.Metric_Sum{
				Sum: &metricspb.Sum{AggregationTemporality: temporalityOf(isDelta), IsMonotonic: in.kind == counter},
			}
		}
	})
	switch data := m.Data.(type) {
	case *metricspb.Metric_Gauge:
		point.StartTimeUnixNano = 0
		data.Gauge.DataPoints = append(data.Gauge.DataPoints, point)
	case *metricspb.Metric_Sum:
		data.Sum.DataPoints = append(data.Sum.DataPoints, point)
	default: // a damaged file has it as a histogram too
		return
	}
	w.count(point)
}

// addHistogram sets no sum, which the runtime does not measure.
func (w *metricWriter) addHistogram(in *instrument, name string) {
	counts, isDelta := w.now.Values[name].Counts, w.temporality != cumulative
	bounds, ok := upperBounds(w.bounds[name], in.unit)
	if !ok || len(counts) >= len(w.bounds[name]) ||
		isDelta && (w.before == nil || w.before.Values[name].Counts == nil) {
		return
	}
	point := &metricspb.HistogramDataPoint{
		StartTimeUnixNano: unixNano(w.start), TimeUnixNano: unixNano(w.now.Time),
		ExplicitBounds: bounds, BucketCounts: make([]uint64, len(bounds)+1),
	}
	var earlier []uint64
	if isDelta {
		earlier, point.StartTimeUnixNano = w.before.Values[name].Counts, unixNano(w.before.Time)
	}
	for i, count := range counts {
		if i < len(earlier) {
			count -= min(count, earlier[i])
		}
		point.BucketCounts[i] = count
		point.Count += count
	}
	if histogram := w.metric(in, func(m *metricspb.Metric) {
		m.Data = &metricspb.Metric_Histogram{
			Histogram: &metricspb.Histogram{AggregationTemporality: temporalityOf(isDelta)},
		}
	}).GetHistogram(); histogram != nil {
		histogram.DataPoints = append(histogram.DataPoints, point)
		w.count(point)
	}
}

// upperBounds returns the finite upper ends of the runtime's buckets. Those exclude their upper end
// and OTLP's include it, so a size's is one byte less. A time's would be a nanosecond less, and stays.
func upperBounds(ends []metrics.Bound, unit string) (bounds []float64, ok bool) {
	for i := 1; i < len(ends); i++ {
		switch end := float64(ends[i]); {
		case ends[i] <= ends[i-1]:
			return nil, false
		case math.IsInf(end, 1):
		case unit == "By":
			bounds = append(bounds, end-1)
		default:
			bounds = append(bounds, end)
		}
	}
	return bounds, len(bounds) > 0
}

func (w *metricWriter) metric(in *instrument, initialize func(*metricspb.Metric)) *metricspb.Metric {
	m := w.batch[in.name]
	if m == nil {
		m = &metricspb.Metric{Name: in.name, Unit: in.unit}
		initialize(m)
		w.batch[in.name] = m
		w.size += proto.Size(m)
	}
	return m
}

func (w *metricWriter) count(point proto.Message) {
	w.points, w.size = w.points+1, w.size+proto.Size(point)
}

func (w *metricWriter) flush() error {
	if w.points == 0 {
		return nil
	}
	list := slices.SortedFunc(maps.Values(w.batch), func(a, b *metricspb.Metric) int {
		return strings.Compare(a.Name, b.Name)
	})
	points := w.points
	w.batch, w.points, w.size = map[string]*metricspb.Metric{}, 0, 0
	return w.out.sendMessage(&metricspb.MetricsData{ResourceMetrics: []*metricspb.ResourceMetrics{{
		Resource: w.resource, ScopeMetrics: []*metricspb.ScopeMetrics{{Scope: scope(), Metrics: list}},
	}}}, points)
}
