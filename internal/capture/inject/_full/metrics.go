package runtime

import "unsafe"

var goscopeMetrics []metricSample

// goscopePutMetrics sends whatever metrics this release has. Only the first call allocates.
func goscopePutMetrics() {
	if goscopeMetrics == nil {
		for _, name := range readMetricNames() {
			goscopeMetrics = append(goscopeMetrics, metricSample{name: name})
		}
	}
	readMetrics(unsafe.Pointer(&goscopeMetrics[0]), len(goscopeMetrics), len(goscopeMetrics))
	goscopePutByte(goscopeMetricsRecord)
	goscopePutTime()
	goscopePutText(goscopeProcessStat())
	goscopePut(uint64(len(goscopeMetrics)))
	for i := range goscopeMetrics {
		value := &goscopeMetrics[i].value
		goscopePutText(goscopeMetrics[i].name)
		goscopePut(uint64(value.kind))
		if value.kind != metricKindFloat64Histogram {
			goscopePut(value.scalar)
			continue
		}
		histogram := (*metricFloat64Histogram)(value.pointer)
		goscopePut(uint64(len(histogram.counts)))
		for _, count := range histogram.counts {
			goscopePut(count)
		}
		for _, bound := range histogram.buckets {
			goscopePut(float64bits(bound))
		}
	}
}
