package main

import (
	goscopeMath "math"
	goscopeMetrics "runtime/metrics"
)

// goscopeRecorderRecord is one record of the stream.
type goscopeRecorderRecord []byte

func (r goscopeRecorderRecord) number(n uint64) goscopeRecorderRecord {
	for ; n >= 0x80; n >>= 7 {
		r = append(r, byte(n)|0x80)
	}
	return append(r, byte(n))
}

func (r goscopeRecorderRecord) text(s string) goscopeRecorderRecord {
	return append(r.number(uint64(len(s))), s...)
}

// goscopeRecorderSamples is used again for each reading.
var goscopeRecorderSamples []goscopeMetrics.Sample

func (r goscopeRecorderRecord) metrics() goscopeRecorderRecord {
	if goscopeRecorderSamples == nil {
		for _, metric := range goscopeMetrics.All() {
			goscopeRecorderSamples = append(goscopeRecorderSamples, goscopeMetrics.Sample{Name: metric.Name})
		}
	}
	goscopeMetrics.Read(goscopeRecorderSamples)
	r = r.number(uint64(len(goscopeRecorderSamples)))
	for _, sample := range goscopeRecorderSamples {
		r = r.text(sample.Name).number(uint64(sample.Value.Kind()))
		switch sample.Value.Kind() {
		case goscopeMetrics.KindUint64:
			r = r.number(sample.Value.Uint64())
		case goscopeMetrics.KindFloat64:
			r = r.number(goscopeMath.Float64bits(sample.Value.Float64()))
		case goscopeMetrics.KindFloat64Histogram:
			r = r.histogram(sample.Value.Float64Histogram())
		default:
			r = r.number(0)
		}
	}
	return r
}

func (r goscopeRecorderRecord) histogram(h *goscopeMetrics.Float64Histogram) goscopeRecorderRecord {
	r = r.number(uint64(len(h.Counts)))
	for _, count := range h.Counts {
		r = r.number(count)
	}
	for _, bound := range h.Buckets {
		r = r.number(goscopeMath.Float64bits(bound))
	}
	return r
}
