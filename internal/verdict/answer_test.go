package verdict

import (
	"testing"
	"time"

	"github.com/goscope/goscope/internal/analysis/digest"
	"github.com/goscope/goscope/internal/format/trace/tracetest"
)

func answerOf(t *testing.T, s *sim) *Answer {
	t.Helper()
	in := inputOf(t, s.Reader())
	answer := Of(in).Answer
	wantWholeAnswer(t, in, answer)
	return answer
}

func wantAnswer(t *testing.T, got *Answer, subject Subject, summary string) {
	t.Helper()
	if got.Subject != subject || got.Summary != summary {
		t.Errorf("got %s: %s\nwant %s: %s", got.Subject, got.Summary, subject, summary)
	}
}

func TestAnswerOfAJob(t *testing.T) {
	s := computing(2, 0, "example.com/lib/v5.equals:3 < main.load:4 < main.main:2")
	timerWait(s, 1, time.Second, 1250*ms, "sleep", "time.Sleep < main.rest:6 < main.main:3")
	answer := answerOf(t, s)
	wantAnswer(t, answer, OfElapsed, "Of 1.25s, "+
		"the program spent 80% computing in main.load (inside lib.equals) and 20% asleep in main.rest.")
	if got := answer.Parts[0].Inside.Func; got != "example.com/lib/v5.equals" {
		t.Errorf("the part is inside %s", got)
	}
}

func TestADaemonIsJudgedOnItsBusyGoroutines(t *testing.T) {
	s := tracetest.NewSim(2).Go(1, 2, "main.index", "main.main:1").Block(1, "chan receive", "main.main:2").Run(2, 0)
	for i := range time.Duration(60) {
		s.At(i*10*ms).Sample(2, "main.index:5")
	}
	s.At(600*ms).Exit(2).At(time.Second).Wake(0, 1, "").Run(1, 0)
	wantAnswer(t, answerOf(t, s), OfElapsed, "Of 1.00s, "+
		"the program spent 60% computing in main.index and 40% waiting for a timer in main.main.")
}

func TestTheExitHooksAreNoCulprit(t *testing.T) {
	s := tracetest.NewSim(2)
	timerWait(s, 1, 0, time.Second, "chan receive", "runtime.chanrecv1 < runtime.runExitHooks")
	if wait := answerOf(t, s).Parts[0]; wait.Time < 999*ms || wait.Culprit.Func != "" {
		t.Errorf("the largest part is %+v, want the wait without a culprit", wait)
	}
}

func TestTasksAreTheSubjectWhenTheProgramWaitsForThem(t *testing.T) {
	tasks := func(pause time.Duration) *sim {
		s := tracetest.NewSim(2)
		for i := range time.Duration(20) {
			start := i * (pause + 10*ms)
			timerWait(s, 1, start, start+pause, "sleep", "time.Sleep < main.main:2").Task(1, int(i+1), "get")
			timerWait(s, 1, start+pause, start+pause+10*ms, "sleep", "time.Sleep < main.get:5 < main.main:3").
				EndTask(1, int(i+1))
		}
		return s
	}
	answer := answerOf(t, tasks(90*ms))
	wantAnswer(t, answer, OfTasks, "The program's 20 tasks took 10.0ms on average. "+
		"They spent >99.9% asleep in main.get.")
	if answer.Time != 200*ms {
		t.Errorf("the tasks took %v", answer.Time)
	}
	if got := answerOf(t, tasks(ms)).Subject; got != OfElapsed {
		t.Errorf("the subject of a job that marks its steps is %s", got)
	}
}

func TestADumpHasNoAnswer(t *testing.T) {
	if answer := Of(Input{Digest: &digest.Digest{Stacks: new(digest.Stacks)}}).Answer; answer != nil {
		t.Errorf("got %+v", answer)
	}
}

func TestAServerWithoutRequestsIsIdle(t *testing.T) {
	const reads = "internal/poll.(*FD).Read < net/http.(*conn).readRequest < net/http.(*conn).serve"
	s := tracetest.NewSim(2).Go(1, 2, "net/http.(*conn).serve", "main.main:1")
	s.Block(1, "network", "internal/poll.(*FD).Accept < main.main:2").Run(2, 0)
	timerWait(s, 2, us, time.Second, "network", reads).Syscall(2, "syscall.read < "+reads).Return(2).
		Block(2, "network", reads)
	wantAnswer(t, answerOf(t, s), OfElapsed, "Of 1.00s, the program spent >99.9% idle.")
}

func TestWhatHasNoPlaceComesAfterWhatHas(t *testing.T) {
	got := largestOf([]AnswerPart{
		{State: "running", Time: 60}, {State: "running", Time: 40, Culprit: frames("main.load")[0].Place()},
	}, 100)
	if want := "40% computing in main.load and 60% computing elsewhere"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
