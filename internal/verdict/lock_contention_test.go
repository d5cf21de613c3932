package verdict

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/format/trace/tracetest"
)

// convoy has a slow and a quick holder pass a lock back and forth, so that each ends as much waiting as the other.
func convoy(procs int, lock string) *sim {
	s := tracetest.NewSim(procs).Go(1, 2, "main.writer", "main.main:1").Go(1, 3, "main.reader", "main.main:1").
		Go(1, 4, "main.writer", "main.main:1").Block(1, "sync", joins)
	s.Run(3, 0).Block(3, "sync", lock+" < main.has:2 < main.reader").Run(4, 0).
		Block(4, "sync", lock+" < main.add:6 < main.writer").Run(2, 0)
	for i := range time.Duration(100) {
		holder, next := g(2+2*(i%2)), g(4-2*(i%2))
		s.At((10*i+5)*ms).Sample(holder, "main.seal:9 < main.add:7 < main.writer").At((10*i+10)*ms - us)
		s.Wake(holder, 3, "sync.(*Mutex).Unlock < main.(*guard).Unlock < main.add:8 < main.writer").
			Block(holder, "sync", lock+" < main.add:6 < main.writer").Run(3, 0)
		s.At((10*i+10)*ms).Wake(3, next, "sync.(*Mutex).Unlock < main.has:3 < main.reader").
			Block(3, "sync", lock+" < main.has:2 < main.reader").Run(next, 0)
	}
	return s
}

func TestLockContention(t *testing.T) {
	f := wantOf(t, convoy(2, "sync.(*Mutex).Lock"), "lock-contention in main.add (underused-cores)")
	wantCost(t, f, Wall, 500*ms)
	wantWords(t, f, "mostly computing in main.seal")
	wantOf(t, convoy(1, "sync.(*RWMutex).Lock"), "") // no core is left idle
	wantOf(t, convoy(2, "sync.(*WaitGroup).Wait"), "underused-cores in main.seal")
}

func TestLockInATailNamesItsOwnHolder(t *testing.T) {
	const lock, unlock = "sync.(*Mutex).Lock < ", "sync.(*Mutex).Unlock < "
	s := tracetest.NewSim(2).Go(1, 2, "main.reload", "main.main:1").Go(1, 3, "main.log", "main.main:1").
		Go(1, 4, "main.rotate", "main.main:1")
	s.Run(2, 1).Block(2, "sleep", "time.Sleep < main.load:4 < main.reload:3").Run(3, 1).
		Block(3, "sync", lock+"main.log:6")
	s.Run(4, 1).Block(4, "sleep", "time.Sleep < main.rotate:8")
	var ended time.Duration
	for task := 1; task <= 20; task++ {
		start := time.Duration(task) * 200 * ms
		timerWait(s, 1, ended, start, "sleep", "time.Sleep < main.main:2").Task(1, task, "get")
		if task == 10 {
			s.Block(1, "sync", lock+"main.get:5 < main.main:3").At(start+100*ms).Wake(0, 2, "").Run(2, 0).
				Wake(2, 1, unlock+"main.reload:5").Exit(2).Run(1, 0)
		} else if s.At(start + ms); task == 2 {
			s.Wake(0, 4, "").Run(4, 1).Wake(4, 3, unlock+"main.rotate:9").Exit(4).Run(3, 1).Exit(3)
		}
		s.EndTask(1, task)
		ended = start + ms
		if task == 10 {
			ended += 100 * ms
		}
	}
	wantCost(t, wantOf(t, s, "lock-contention in main.reload"), Latency, 100*ms)
}

func TestALibrarysLockIsBlamedOnItsMainCaller(t *testing.T) {
	s := newService()
	for i := range 100 {
		// The one place in main.peek has more holds than any of the five in main.scan.
		holder := fmt.Sprintf("example.com/lib.Query:3 < main.scan:%d", 10+i%5)
		if i%4 == 0 {
			holder = "example.com/lib.Query:3 < main.peek:4"
		}
		now := time.Duration(i+1) * 50 * ms
		s.resume(2, now)
		s.Block(2, "sleep", "time.Sleep < "+holder+dispatch)
		s.resume(3, now+us)
		s.Block(3, "sync", "sync.(*Mutex).Lock < example.com/lib.Query:2 < main.get:6"+dispatch)
		s.resume(2, now+10*ms)
		s.Wake(2, 3, "sync.(*Mutex).Unlock < "+holder+dispatch).Run(3, 1)
		s.answer(2)
		s.answer(3)
	}
	findings := Of(inputOf(t, s.Reader())).Findings
	i := slices.IndexFunc(findings, func(f Finding) bool { return f.ID == LockContention })
	if i < 0 || findings[i].Culprit.Func != "main.scan" {
		t.Errorf("got %s", verdict(findings))
	}
}
