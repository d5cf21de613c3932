package verdict

import "testing"

func TestAWorkerGroupsGoIsNotTheCulprit(t *testing.T) {
	running := func(starts, runs string) *sim {
		s := spawning(12_000, us, starts).Go(1, 20_000, "main.(*group).Go.func1", starts).Run(20_000, 1)
		for range 5 {
			s.Sample(20_000, runs)
		}
		for range 50 {
			s.Sample(1, "runtime.newproc < "+starts)
		}
		return s.Exit(20_000)
	}
	const starts = "main.(*group).Go:3 < main.check:8 < main.main:1"
	wantOf(t, running(starts, "main.check.func1:9 < main.(*group).Go.func1:4"), "tiny-goroutines in main.check")
	wantOf(t, running(starts, "main.(*group).step:9 < main.(*group).Go.func1:4"), "tiny-goroutines in main.(*group).Go")
}
