package verdict

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/analysis/digest"
	"github.com/goscope/goscope/internal/format/dump"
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

// dumped makes a dump of goroutines such as "2 main.pay:4 < main.main:9 [chan send, 5 minutes]".
func dumped(t *testing.T, cause string, groups ...string) Input {
	text, id := cause+"\n\n", 0
	for _, group := range groups {
		frames, state, _ := strings.Cut(group, " [")
		count, frames, _ := strings.Cut(frames, " ")
		n, _ := strconv.Atoi(count)
		for range n {
			id++
			text += fmt.Sprintf("goroutine %d [%s:\n", id, strings.ReplaceAll(state, "AGE", strconv.Itoa(99-id/20)))
			for frame := range strings.SplitSeq(frames, " < ") {
				function, line, _ := strings.Cut(frame, ":")
				text += fmt.Sprintf("%s(...)\n\t/app/main.go:%s\n", function, cmp.Or(line, "1"))
			}
			if id > 1 {
				text += "created by main.main in goroutine 1\n\t/app/main.go:2\n\n"
			}
		}
	}
	d, err := dump.Parse(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return Input{Digest: &digest.Digest{Dump: d}}
}

func TestDeadlockInADump(t *testing.T) {
	const (
		asleep = "fatal error: all goroutines are asleep - deadlock!"
		joined = "1 main.main [sync.WaitGroup.Wait]"
		serves = "1 main.main [IO wait]"
	)
	want(t, dumped(t, asleep, joined, "1 main.take [chan receive]"), "deadlock in main.take")
	want(t, dumped(t, "SIGQUIT: quit", joined, "1 main.give [chan send]"), "deadlock in main.give")
	wantWords(t, want(t, dumped(t, "", serves, "1 main.pay [sync.Mutex.Lock, 5 minutes]"), "deadlock in main.pay"),
		"never given back")
	want(t, dumped(t, "", serves, "1 main.pay [sync.Mutex.Lock]"), "")
	want(t, dumped(t, "SIGQUIT: quit", joined), "")
	want(t, dumped(t, "SIGQUIT: quit", joined, "1 main.tick [chan receive]"), "")
	want(t, dumped(t, "panic: all goroutines are asleep - deadlock!", "1 main.main [running]"), "")
	want(t, dumped(t, "the job failed with "+asleep, "1 main.main [running]", "1 main.tick [select]"), "")
}

func TestWaitsTellAHolderFromAnIdler(t *testing.T) {
	f := want(t, dumped(t, "", "1 main.(*T).watch < main.main [select, 900 minutes]",
		"1 main.(*T).sweep < main.tidy [sleep]",
		"1 net.(*conn).Read < main.(*T).fetch < main.refresh [IO wait, 20 minutes]",
		"1 main.(*T).get < main.(*T).page < main.show [sync.Mutex.Lock, 3 minutes]",
		"4 main.(*T).get < main.show [sync.Mutex.Lock, 20 minutes]"), "deadlock in main.(*T).fetch")
	wantWords(t, f, "holds the lock of main.T and waits for the network or a pipe; 5 others queue behind")
	if len(f.Waits) != 3 || f.Waits[0].Behind != nil || *f.Waits[1].Behind != 0 || f.Waits[1].For != f.Waits[0].Holds {
		t.Errorf("got %+v", f.Waits)
	}
}

func TestAChainEndsAtItsCause(t *testing.T) {
	f := want(t, dumped(t, "", "1 main.main [IO wait]",
		"40 main.(*A).get < main.show [sync.Mutex.Lock, 5 minutes]",
		"1 main.(*B).add < main.(*A).put < main.save [sync.Mutex.Lock, 5 minutes]",
		"1 main.(*B).notify < main.poll [chan send, 5 minutes]"), "deadlock in main.(*B).notify")
	if len(f.Waits) != 3 || f.Waits[1].HeldIn.Func != "main.(*A).put" || *f.Waits[2].Behind != 1 {
		t.Errorf("got %+v", f.Waits)
	}
}

func TestPileUp(t *testing.T) {
	const serves = "1 main.main [IO wait]"
	want(t, dumped(t, "", serves, "1500 main.watch [select, AGE minutes]"), "pile-up in main.watch")
	want(t, dumped(t, "", serves, "1500 main.work [select, 50 minutes]"), "")
	want(t, dumped(t, "", serves, "1500 main.write [select, AGE minutes]", "1500 main.read [IO wait]"), "")
	want(t, dumped(t, "", serves, "900 main.give [chan send, 50 minutes]"), "")
	want(t, dumped(t, "", serves, "1 main.(*T).notify < main.poll [chan send, 5 minutes]",
		"1500 main.(*T).get < main.show [sync.Mutex.Lock, 5 minutes]"), "deadlock in main.(*T).notify (pile-up)")
	pool := dumped(t, "", serves, "1500 main.(*Q).pop < main.(*Q).work [chan receive]")
	for _, g := range pool.Digest.Dump.Groups {
		g.Each = nil // as in a profile
	}
	want(t, pool, "")
	grown := dumped(t, "", serves, "1500 main.work [select]")
	grown.Digest.Dump.Earlier = dumped(t, "", serves, "700 main.work [select]").Digest.Dump
	wantWords(t, want(t, grown, "pile-up in main.work"), "The first dump had 700.")
}

func TestACycleNeedsNoLongWait(t *testing.T) {
	const put, sync = "main.(*B).add < main.(*A).put < main.save", "main.(*A).get < main.(*B).sync < main.poll"
	cycle := func() Input {
		return dumped(t, "", "1 main.main [runnable]", "1 "+put+" [sync.Mutex.Lock]", "1 "+sync+" [sync.Mutex.Lock]")
	}
	wantWords(t, want(t, cycle(), "deadlock in main.(*B).sync"), "take a second dump")
	want(t, dumped(t, "", "1 main.main [IO wait]", "1 "+put+" [sync.Mutex.Lock]", "1 "+sync+" [sync.Mutex.Lock]",
		"2 sync.(*Mutex).Unlock < main.(*A).get < main.show [runnable]"), "")
	twice := cycle()
	twice.Digest.Dump.Earlier = cycle().Digest.Dump
	if f := want(t, twice, "deadlock in main.(*B).sync"); f.Severity != High {
		t.Errorf("in two dumps: %+v", f)
	}

	// It is older than the trace, in which main works and one more joins the queue.
	const lock = "sync.(*Mutex).Lock < "
	s := tracetest.NewSim(2).Found(2, tracetest.Waiting, lock+put).Found(3, tracetest.Waiting, lock+sync)
	s.At(100*ms).Go(1, 4, "main.show", "main.main:1").Run(4, 1).Block(4, "sync", lock+"main.(*A).get < main.show")
	found := Of(inputOf(t, s.At(time.Second).Reader())).Findings
	if found[0].ID != Deadlock || len(found[0].Waits) != 3 {
		t.Errorf("in a short trace: %+v", found)
	}
}

func TestReadersWhoWereJustLetInAreNoDeadlock(t *testing.T) {
	const (
		reads, writes = "sync.(*RWMutex).RLock < main.(*C).get", "sync.(*RWMutex).Lock < main.(*C).put"
		request       = " < main.show < net/http.HandlerFunc.ServeHTTP"
	)
	profile := func(groups ...string) Input {
		in := dumped(t, "", append(groups, "1 "+writes+" < main.refresh [sync.RWMutex.Lock]")...)
		for _, g := range in.Digest.Dump.Groups {
			g.Each = nil
		}
		return in
	}
	nested := "1 " + reads + " < main.(*C).search:9 < main.poll [sync.RWMutex.RLock]"
	want(t, profile(nested, "40 "+reads+" < main.poll [sync.RWMutex.RLock]"), "")
	want(t, profile(nested, "40 "+reads+request+" [sync.RWMutex.RLock]"), "deadlock in main.(*C).search")
	want(t, profile(nested, "2 sync.(*RWMutex).RLock < main.(*C).search:7 < main.poll [sync.RWMutex.RLock]"),
		"deadlock in main.(*C).search")
}

func TestAReceiveUnderALockIsNoIdleLoop(t *testing.T) {
	queue := []string{
		"1 main.main [IO wait]", "1 main.(*T).flush < main.(*T).loop [sync.Mutex.Lock, 9 minutes]",
		"5 main.(*T).add [sync.Mutex.Lock, 9 minutes]",
	}
	f := want(t, dumped(t, "", append(queue, "1 main.(*T).stop < main.main.func1 [chan receive, 9 minutes]")...),
		"deadlock in main.(*T).stop")
	wantWords(t, f, "stops 1 goroutine that could end that wait, in main.(*T).flush")

	f = want(t, dumped(t, "", queue[0], queue[2], "1 main.(*T).stop [chan receive, 9 minutes]"),
		"deadlock in main.(*T).add")
	wantWords(t, f, "unless main.(*T).stop (main.go:1) has it")
}

func TestWorkElsewhereHidesNoLockTakenTwice(t *testing.T) {
	want(t, dumped(t, "", "1 main.churn < main.main [runnable]", "5 main.(*T).touch [sync.Mutex.Lock]",
		"1 main.(*T).String < fmt.Fprintf < main.(*T).expire < main.sweep [sync.Mutex.Lock]"),
		"deadlock in main.(*T).expire")
}

func TestAHolderThatSendsMayHaveAReceiverAtWork(t *testing.T) {
	beside := func(other string) Input {
		return dumped(t, "", "1 main.main [select]", "1 main.(*store).publish:9 < main.feed:3 [chan send]",
			"7 sync.(*Mutex).Lock < main.(*store).publish:7 < main.feed:3 [sync.Mutex.Lock]", other)
	}
	want(t, beside("1 main.idle [chan receive]"), "deadlock in main.(*store).publish")
	want(t, beside("1 time.Sleep < main.drain [sleep]"), "")
	want(t, beside("1 time.Sleep < main.drain [runnable]"), "")
	want(t, beside("1 main.encode < main.drain [runnable]"), "")
}
