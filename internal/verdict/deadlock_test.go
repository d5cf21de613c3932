package verdict

import (
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/analysis/digest"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace/tracetest"
)

func TestDeadlock(t *testing.T) {
	stuck := func(length time.Duration) Input {
		s := tracetest.NewSim(1).Go(1, 2, "main.pay", "main.main:1").Go(1, 3, "main.refund", "main.main:1").
			Block(1, "sync", joins)
		s.Run(2, 0).Block(2, "sync", "sync.(*Mutex).Lock < main.pay:4").Run(3, 0).At(10*ms).
			Block(3, "sync", "sync.(*Mutex).Lock < main.refund:9")
		return inputOf(t, s.At(length).Reader())
	}
	ended := stuck(time.Second)
	want(t, ended, "")
	ended.Manifest = &recording.Manifest{Exit: recording.Exit{Reason: recording.ExitDeadlock}}
	f := want(t, ended, "deadlock in main.pay")
	wantWords(t, f, "1 in main.refund (main.go:9) on sync.Mutex.Lock; "+
		"1 in main.main (main.go:2) on sync.WaitGroup.Wait")
	wantCost(t, f, Wall, 990*ms)
	wantWords(t, want(t, stuck(5*time.Second), "deadlock in main.pay"), "probably")

	held := tracetest.NewSim(1).Go(1, 2, "main.pay", "main.main:1").Preempt(1, "main.main:2").Run(2, 0).
		Block(2, "sync", "sync.(*Mutex).Lock < main.pay:4")
	wantOf(t, held.Run(1, 0).At(5*time.Second), "") // by a goroutine that is at work
}

func TestDeadlockInADump(t *testing.T) {
	dumped := func(cause string, waits ...string) Input {
		stacks := &digest.Stacks{Cause: cause}
		for _, wait := range waits {
			group := digest.StackGroup{Count: 1}
			group.Func, group.State, _ = strings.Cut(wait, ": ")
			if state, long := strings.CutSuffix(group.State, ", 5 minutes"); long {
				group.State, group.LongestWait = state, 5*time.Minute
			}
			group.Stack = append(group.Stack, group.Place)
			stacks.Groups = append(stacks.Groups, group)
		}
		return Input{Digest: &digest.Digest{Stacks: stacks}}
	}
	const asleep = "fatal error: all goroutines are asleep - deadlock!"
	want(t, dumped(asleep, "main.main: sync.WaitGroup.Wait", "main.take: chan receive"), "deadlock in main.take")
	want(t, dumped("SIGQUIT: quit", "main.main: sync.WaitGroup.Wait", "main.give: chan send"), "deadlock in main.give")
	want(t, dumped("", "main.main: IO wait", "main.pay: sync.Mutex.Lock, 5 minutes"), "deadlock in main.pay")
	want(t, dumped("", "main.main: IO wait", "main.pay: sync.Mutex.Lock"), "")
	want(t, dumped("SIGQUIT: quit", "main.main: sync.WaitGroup.Wait"), "")
	want(t, dumped("SIGQUIT: quit", "main.main: sync.WaitGroup.Wait", "main.tick: chan receive"), "")
}
