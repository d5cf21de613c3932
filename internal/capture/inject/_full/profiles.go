package runtime

import (
	"internal/abi"
	"internal/runtime/pprof/label"
	"internal/stringslite"
	"unsafe"
)

func goscopeSetRates() {
	o := &goscopeOrder
	if o.memBytes > 0 {
		MemProfileRate = int(o.memBytes)
		// Otherwise each processor's next allocation would be sampled, and count for memBytes.
		for _, pp := range allp {
			pp.mcache.memProfRate, pp.mcache.nextSample = MemProfileRate, nextSample()
		}
	}
	if o.blockNanos > 0 {
		SetBlockProfileRate(int(o.blockNanos))
	}
	if o.mutexFraction > 0 {
		SetMutexProfileFraction(int(o.mutexFraction))
	}
}

func goscopePutSample[A uintptr | uint64](kind string, stack []A, labels unsafe.Pointer, values ...uint64) {
	for _, address := range stack {
		goscopePutFrames(uintptr(address))
	}
	goscopePutByte(goscopeSampleRecord)
	goscopePutText(kind)
	goscopePut(uint64(len(values)))
	for _, value := range values {
		goscopePut(value)
	}
	goscopePut(uint64(len(stack)))
	for _, address := range stack {
		goscopePut(uint64(address))
	}
	var list []label.Label
	if labels != nil {
		list = (*label.Set)(labels).List
	}
	goscopePut(uint64(len(list)))
	for _, l := range list {
		goscopePutText(l.Key)
		goscopePutText(l.Value)
	}
}

func goscopeEndProfile(kind string, rate int64) {
	goscopePutByte(goscopeEndRecord)
	goscopePutText(kind)
	goscopePutTime()
	goscopePut(uint64(rate))
}

// goscopePutProfiles sends all but the leak profile, which costs a GC cycle.
func goscopePutProfiles() {
	o := &goscopeOrder
	if o.cpuHz > 0 {
		goscopePutCPUSamples()
		goscopeEndProfile("cpu", o.cpuHz)
	}
	if o.memBytes > 0 {
		goscopePutHeap()
	}
	if o.blockNanos > 0 {
		goscopePutWaits("block", (*bucket)(bbuckets.Load()))
	}
	if o.mutexFraction > 0 {
		goscopePutWaits("mutex", (*bucket)(xbuckets.Load()))
	}
	if o.wants&goscopeWantGoroutines != 0 {
		goscopePutGoroutines("goroutine", false)
	}
}

func goscopePutCPUSamples() {
	c := &goscopeCPU
	standIn := func(function uintptr, count uint64) {
		goscopePutSample("cpu", []uintptr{function + 1}, nil, count, uint64(goscopeOrder.cpuHz))
	}
	for {
		words, labels, _ := c.samples.read(profBufNonBlocking)
		if len(words) == 0 {
			break
		}
		// A record is its length, a time, the rate and a stack. Rate 0 marks a count of lost records.
		for i := 0; len(words) > 0; i, words = i+1, words[words[0]:] {
			if hz, stack := words[2], words[3:words[0]]; hz == 0 {
				standIn(abi.FuncPCABIInternal(_LostExternalCode), stack[0])
			} else {
				goscopePutSample("cpu", stack, labels[i], 1, hz)
			}
		}
	}
	if count := c.outsideGo.Swap(0); count > 0 {
		standIn(abi.FuncPCABIInternal(_ExternalCode), uint64(count))
	}
}

// goscopePutHeap also counts the allocations that Go's own profile holds back
// until a GC cycle has judged them, so the last profile needs no forced GC.
func goscopePutHeap() {
	for b := (*bucket)(mbuckets.Load()); b != nil; b = b.allnext {
		record := b.mp()
		lock(&profMemActiveLock)
		cycle, cycles := mProfCycle.read(), uint32(len(record.future))
		judged := uint32(1)
		if memstats.numgc == 0 || memstats.numgc == 1 && !isSweepDone() {
			judged = cycles // nothing is known to be garbage yet
		} else if isSweepDone() {
			judged = 2
		}
		all, settled := record.active, record.active
		for ahead := range cycles {
			i := (cycle + ahead) % cycles
			lock(&profMemFutureLock[i])
			all.add(&record.future[i])
			if ahead < judged {
				settled.add(&record.future[i])
			}
			unlock(&profMemFutureLock[i])
		}
		unlock(&profMemActiveLock)
		inUse := settled.allocs - min(settled.frees, settled.allocs)
		goscopePutSample("heap", b.stk(), nil, uint64(b.size), uint64(all.allocs), uint64(inUse))
	}
	goscopeEndProfile("heap", int64(MemProfileRate))
}

func goscopePutWaits(kind string, first *bucket) {
	for b := first; b != nil; b = b.allnext {
		lock(&profBlockLock)
		record := *b.bp()
		unlock(&profBlockLock)
		goscopePutSample(kind, b.stk(), nil, uint64(record.count), uint64(record.cycles))
	}
	goscopeEndProfile(kind, ticksPerSecond())
}

func goscopeCanFindLeaks() bool {
	return !stringslite.HasPrefix(buildVersion, "go1.26") ||
		stringslite.Index(buildVersion, "goroutineleakprofile") >= 0
}

func goscopePutLeaks() {
	if gcount(false) > 1 {
		goroutineLeakGC()
	}
	goscopePutGoroutines("goroutineleak", true)
}
