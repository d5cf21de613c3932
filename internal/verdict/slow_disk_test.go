package verdict

import (
	"testing"
	"time"

	"github.com/goscope/goscope/internal/format/trace/tracetest"
)

func TestSlowDisk(t *testing.T) {
	calling := func(call string, each time.Duration) *sim {
		s := tracetest.NewSim(2)
		for i := range time.Duration(2000) {
			s.At(i*each).Syscall(1, call+" < example.com/lib.commit:3 < main.save:7 < main.main:2").At((i + 1) * each).
				Return(1)
		}
		return s
	}
	f := wantOf(t, calling("syscall.Fdatasync", 100*us), "slow-disk in main.save")
	wantCost(t, f, Wall, 200*ms)
	wantPlaces(t, f, "example.com/lib.commit", "syscall.Fdatasync")
	wantAdvice(t, f, "one transaction")
	reading := func(samples int) *sim {
		s := calling("syscall.pread < os.(*File).ReadAt", ms).Sample(1, "main.main:3")
		for range samples {
			s.Sample(1, "syscall.Syscall6 < os.(*File).ReadAt < example.com/lib.commit:3 < main.save:7 < main.main:2")
		}
		return s
	}
	wantOf(t, reading(5), "slow-disk in main.save")
	wantOf(t, reading(190), "")                                    // copying from the page cache
	wantOf(t, calling("syscall.read < os.(*File).Read", 5*ms), "") // perhaps a pipe
}

func TestOneStalledSyncIsNotCountedAsMany(t *testing.T) {
	s := newService()
	for i := range time.Duration(100) {
		now, takes := (i+1)*time.Second, ms
		if i%50 == 0 {
			takes = 101 * ms
		}
		s.resume(2, now)
		s.Syscall(2, "syscall.Fdatasync < main.save:7"+dispatch).At(now + takes).Return(2)
		s.answer(2)
	}
	wantWords(t, wantOf(t, s.sim, "slow-disk in main.save"), "whose syncs take 3.00ms on average")
}

func TestSlowDiskInACPUProfile(t *testing.T) {
	calling := func(call string) Input {
		return cpuProfile(map[string]time.Duration{"syscall.Syscall < " + call + " < main.save:7": 400 * ms})
	}
	wantCost(t, want(t, calling("os.(*File).Sync"), "slow-disk in main.save"), Wall, 400*ms)
	want(t, calling("os.(*File).ReadAt"), "")
}
