package verdict

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/format/trace/tracetest"
)

const (
	connection = "net/http.(*conn).serve"
	dispatch   = " < net/http.HandlerFunc.ServeHTTP < main.logged.func1:3 < net/http.HandlerFunc.ServeHTTP" +
		" < net/http.serverHandler.ServeHTTP < " + connection
	writes = "internal/poll.(*FD).Write < net.(*conn).Write < database/sql.(*DB).Query:1 < "
	reads  = "internal/poll.(*FD).Read < net.(*conn).Read < database/sql.(*DB).Query:2 < "
)

// service is a server with two connections, 2 and 3, whose main only waits.
type service struct{ *sim }

func newService() service {
	s := service{tracetest.NewSim(2)}
	s.Go(1, 2, connection, "net/http.(*Server).Serve").Go(1, 3, connection, "net/http.(*Server).Serve")
	s.Block(1, "chan receive", "main.main:9")
	for _, conn := range []g{2, 3} {
		s.Run(conn, 0)
		s.awaitRequest(conn)
	}
	return s
}

func (s service) awaitRequest(conn g) {
	s.Block(conn, "network", "internal/poll.(*FD).Read < net.(*conn).Read < bufio.(*Reader).Peek < "+connection)
}

func (s service) resume(conn g, at time.Duration) { s.At(at).Wake(0, conn, "").Run(conn, int(conn-2)) }

// ask sends a query and waits for its answer.
func (s service) ask(conn g, caller string) {
	s.Syscall(conn, writes+caller+dispatch).Return(conn)
	s.Block(conn, "network", reads+caller+dispatch)
}

// hear reads again, which tells an answer from a deadline.
func (s service) hear(conn g, at time.Duration, caller string) {
	s.resume(conn, at)
	s.Syscall(conn, reads+caller+dispatch).Return(conn)
}

func (s service) answer(conn g) {
	s.Syscall(conn, "syscall.write < net/http.(*response).finishRequest < "+connection).Return(conn)
	s.awaitRequest(conn)
}

// querying has 100 requests, each of which makes some queries.
func querying(queries int, each time.Duration) *sim {
	s := newService()
	for i := range time.Duration(100) {
		now := (i + 1) * 50 * ms
		s.resume(2, now)
		for range queries {
			s.ask(2, "main.price:2 < main.showCart:7")
			now += each
			s.hear(2, now, "main.price:2 < main.showCart:7")
		}
		s.answer(2)
	}
	return s.sim
}

func TestAServersAnswerIsAboutItsRequests(t *testing.T) {
	in := inputOf(t, querying(1, 20*ms).Reader())
	want(t, in, "") // a steady wait for one answer is the work itself
	answer := Of(in).Answer
	const summary = "The program's 100 requests took 20.0ms on average. " +
		"They spent >99.9% waiting for the network in main.price."
	if answer.Subject != OfRequests || answer.Summary != summary {
		t.Errorf("the answer is of %s: %s", answer.Subject, answer.Summary)
	}
}

func TestALoopOfQuickQueriesCountsInEachRequest(t *testing.T) {
	f := wantOf(t, querying(10, 300*us), "repeated-calls in main.price")
	if f.Task != "main.showCart" || f.Evidence["per_task"] != 10 || !strings.Contains(f.Summary, "go:2 or ") {
		t.Errorf("got %+v", f)
	}
	wantCost(t, f, Latency, 2700*us)
	wantOf(t, querying(10, 50*us), "")
}

// inTurn has 100 requests, each of which makes one call from each of some stacks.
func inTurn(each time.Duration, callers ...string) *sim {
	s, now := newService(), ms
	for range 100 {
		s.resume(2, now)
		for _, caller := range callers {
			s.ask(2, caller)
			now += each
			s.hear(2, now, caller)
		}
		s.answer(2)
		now += 10 * ms
	}
	return s.sim
}

func TestAFewDifferentQueriesAreNoLoop(t *testing.T) {
	queries := []string{"main.show:1", "main.show:2", "main.show:3", "main.show:4"}
	wantOf(t, inTurn(ms, queries...), "")
	f := wantOf(t, inTurn(20*ms, queries...), "repeated-calls in main.show")
	if strings.Contains(f.Summary, "loop") {
		t.Error(f.Summary)
	}
	for depth := range queries {
		queries[depth] = "main.parent:1" + strings.Repeat(" < main.parent:2", depth) + " < main.show:1"
	}
	wantOf(t, inTurn(ms, queries...), "repeated-calls in main.parent")
}

func TestAMiddlewareIsGivenOnlyItsOwnCalls(t *testing.T) {
	const passes = " < net/http.HandlerFunc.ServeHTTP < main.signedIn.func1:9"
	s := inTurn(ms, "main.user:1 < main.signedIn.func1:5", "main.touch:1 < main.signedIn.func1:6",
		"main.rights:1 < main.signedIn.func1:7", "main.show:1"+passes)
	wantAnswer(t, Of(inputOf(t, s.Reader())).Answer, OfRequests, "The program's 100 requests took 4.00ms on average. "+
		"They spent 75% waiting for the network in main.signedIn.func1 and 25% waiting for the network in main.show.")
}

func TestAWrappedConnectionIsNotTheCulprit(t *testing.T) {
	s := newService()
	for i := range time.Duration(20) {
		const sends = "internal/poll.(*FD).Write < net.(*conn).Write < main.(*counted).Write:1 < " +
			"net/http.(*response).Write < main.(*status).Write:2 < main.export:3" + dispatch
		s.resume(2, (i+1)*200*ms)
		s.Syscall(2, sends).Return(2).Block(2, "network", sends)
		s.resume(2, (i+1)*200*ms+150*ms)
		s.Syscall(2, sends).Return(2)
		s.answer(2)
	}
	wantOf(t, s.sim, "network-wait in main.export")
}

func TestWhatLiesBetweenAClientAndItsTransportIsNotTheCulprit(t *testing.T) {
	const retries = "net/http.(*Transport).roundTrip < net/http.(*Transport).RoundTrip < main.attempt:1 < " +
		"main.retry:2 < main.(*patient).RoundTrip:3 < net/http.send < net/http.(*Client).Do < main.upload:4"
	s := newService()
	for i := range time.Duration(20) {
		s.resume(2, (i+1)*200*ms)
		s.Block(2, "network", retries+dispatch)
		s.resume(2, (i+1)*200*ms+150*ms)
		s.answer(2)
	}
	wantOf(t, s.sim, "network-wait in main.upload")
}

func TestASlowCallBetweenASocketsMessagesCounts(t *testing.T) {
	const (
		listens = "internal/poll.(*FD).Read < net.(*conn).Read < main.session:1"
		calls   = "net/http.(*Transport).roundTrip < net/http.Post < main.forward:1 < main.session:2"
	)
	s := newService()
	s.resume(2, ms)
	s.Go(2, 4, "main.session", "main.upgrade:1"+dispatch).Run(4, 1).Block(4, "network", listens)
	s.answer(2)
	for i := range time.Duration(20) {
		now := (i + 1) * time.Second
		s.resume(2, now)
		s.At(now + ms)
		s.answer(2)
		s.Wake(0, 4, "").Run(4, 1).Syscall(4, listens).Return(4).Block(4, "network", calls)
		s.At(now+400*ms).Wake(0, 4, "").Run(4, 1).Block(4, "network", listens)
	}
	in := inputOf(t, s.Reader())
	want(t, in, "network-wait in main.forward")
	if subject := Of(in).Answer.Subject; subject != OfRequests {
		t.Errorf("the subject is %s", subject)
	}
}

// sharing has two endpoints that make their calls through one function. The second makes one, and is the busier.
func sharing(calls int, each, others time.Duration) *sim {
	s, now := newService(), ms
	request := func(calls int, each time.Duration, caller string) {
		s.resume(2, now)
		for range calls {
			s.ask(2, "main.do:1 < "+caller)
			now += each
			s.hear(2, now, "main.do:1 < "+caller)
		}
		s.answer(2)
		now += 10 * ms
	}
	for range 30 {
		request(calls, each, "main.price:2 < main.showCart:7")
		request(1, others, "main.search:3")
		request(1, others, "main.search:3")
	}
	return s.sim
}

func TestEndpointsThatShareAHelperAreJudgedApart(t *testing.T) {
	wantOf(t, sharing(20, ms, ms), "repeated-calls in main.price")
	if f := wantOf(t, sharing(1, 150*ms, 60*ms), "network-wait in main.do"); f.Task != "main.showCart" {
		t.Errorf("%q suffers", f.Task)
	}
	wantOf(t, sharing(1, 60*ms, ms), "") // both are steady
}

// takingTurns has a report hold something for 20 ms, for the last 10 of which a search waits.
func takingTurns(reason, takes, givesBack string) *sim {
	s := newService()
	for i := range time.Duration(100) {
		now := (i + 1) * 50 * ms
		s.resume(2, now)
		s.ask(2, "main.total:4 < main.report:2")
		s.resume(3, now+5*ms)
		s.ask(3, "main.search:1")
		s.hear(3, now+10*ms, "main.search:1")
		s.Block(3, reason, takes+" < main.search:3"+dispatch)
		s.hear(2, now+20*ms, "main.total:4 < main.report:2")
		s.Wake(2, 3, givesBack+" < main.report:3"+dispatch)
		s.answer(2)
		s.Run(3, 1)
		s.answer(3)
	}
	return s.sim
}

func TestAPoolIsBlamedOnWhoHoldsIt(t *testing.T) {
	s := takingTurns("select", "database/sql.(*DB).conn < database/sql.(*DB).Query", "database/sql.(*Tx).Commit")
	in := inputOf(t, s.Reader())
	f := want(t, in, "pool-exhausted in main.report")
	wantCost(t, f, Latency, 10*ms)
	wantAdvice(t, f, "SetMaxOpenConns")
	// What the report did before the search came to wait did not hold that up.
	search := in.Trace.Tasks[1]
	if f.Task != search.Name || search.Spent["pool"].Round(ms) != 10*ms || search.Spent["sql"].Round(ms) != 5*ms {
		t.Errorf("%s suffers, and %s spends %v", f.Task, search.Name, search.Spent)
	}
}

func TestALockNamesTheEndpointThatSuffers(t *testing.T) {
	f := wantOf(t, takingTurns("sync", "sync.(*Mutex).Lock", "sync.(*Mutex).Unlock"), "lock-contention in main.report")
	wantCost(t, f, Latency, 10*ms)
	if f.Task != "main.search" {
		t.Errorf("%q suffers", f.Task)
	}
}

func TestAJobThatServesItselfIsStillAJob(t *testing.T) {
	const calls = "net/http.(*Transport).roundTrip < net/http.Get < main.fetch:1 < main.client:1"
	s := newService()
	s.resume(2, ms)
	s.Go(2, 4, "main.client", "main.start:1")
	s.awaitRequest(2)
	s.Run(4, 1).Block(4, "network", "net/http.(*Transport).getConn < "+calls).Wake(0, 4, "").Run(4, 1)
	for i := range time.Duration(100) {
		s.Block(4, "network", calls)
		s.resume(2, (i+1)*10*ms)
		s.At((i+1)*10*ms + 5*ms)
		s.answer(2)
		s.Wake(0, 4, "").Run(4, 1)
	}
	in := inputOf(t, s.Reader())
	if subject := Of(in).Answer.Subject; subject != OfElapsed || in.Trace.Tasks[0].Count != 100 {
		t.Errorf("the subject is %s, with %d requests", subject, in.Trace.Tasks[0].Count)
	}
}

func TestALibrarysIdleConnectionIsNoFinding(t *testing.T) {
	const reader = " < example.com/lib.(*client).reader"
	s := newService()
	s.resume(2, ms)
	s.Go(2, 4, "example.com/lib.(*client).reader", "example.com/lib.Dial < main.connect:1")
	s.awaitRequest(2)
	s.Run(4, 1)
	for i := range time.Duration(100) {
		s.Syscall(4, "internal/poll.(*FD).Write < net.(*conn).Write"+reader+":1").Return(4)
		s.Block(4, "network", "internal/poll.(*FD).Read < net.(*conn).Read"+reader+":2")
		s.resume(2, (i*i+1)*ms)
		s.ask(2, "main.search:1")
		s.hear(2, (i*i+1)*ms+500*us, "main.search:1")
		s.answer(2)
		s.Wake(0, 4, "").Run(4, 1)
	}
	wantOf(t, s.sim, "")
}

func TestAConnectionsReaderMakesNoCalls(t *testing.T) {
	const (
		reader = "example.com/lib.(*client).reader"
		awaits = "google.golang.org/grpc/internal/transport.(*ClientStream).waitOnHeader < main.stock:5" + dispatch
		read   = "internal/poll.(*FD).Read < net.(*conn).Read < " + reader + ":2"
	)
	s := newService()
	s.resume(2, ms)
	s.Go(2, 4, reader, "example.com/lib.Dial < main.connect:1")
	s.awaitRequest(2)
	s.Run(4, 1).Block(4, "network", read)
	for i := range time.Duration(100) {
		now := (i + 1) * 50 * ms
		s.resume(2, now)
		s.ask(2, "main.search:1")
		s.hear(2, now+20*ms, "main.search:1")
		s.Block(2, "select", awaits)
		s.At(now+21*ms).Wake(0, 4, "").Run(4, 1).Wake(4, 2, reader+":1").Block(4, "network", read).Run(2, 0)
		s.answer(2)
	}
	if spent := inputOf(t, s.Reader()).Trace.Tasks[0].Spent; spent["sql"].Round(ms) != 20*ms {
		t.Errorf("a request spends %v", spent)
	}
}

func TestCallsThatHandlersStartDoNotMakeAJob(t *testing.T) {
	const calls = "net/http.(*Transport).roundTrip < net/http.Post < main.notify:1"
	s := newService()
	for i := range time.Duration(100) {
		now, hook := (i+1)*200*ms, g(10+i)
		s.resume(2, now)
		s.Go(2, hook, "main.notify", "main.order:1"+dispatch).At(now + ms)
		s.answer(2)
		s.Run(hook, 1).Block(hook, "network", calls).At(now+150*ms).Wake(0, hook, "").Run(hook, 1).Exit(hook)
	}
	in := inputOf(t, s.Reader())
	want(t, in, "") // no request waits for them
	if subject := Of(in).Answer.Subject; subject != OfRequests {
		t.Errorf("the subject is %s", subject)
	}
}

func TestWaitsThatAreNoRequestsDoNotMakeAJob(t *testing.T) {
	const (
		accepts = "internal/poll.(*FD).Accept < main.listen:1"
		socket  = "internal/poll.(*FD).%s < net.(*conn).%[1]s < main.session:%d"
		dials   = "net.(*netFD).connect < net.(*Dialer).DialContext < main.dial:1 < net/http.(*Transport).dialConn"
	)
	// Each request comes with a goroutine that sends and then waits, which main.listen starts at a line.
	subjectWith := func(goLine, sends, waits string) Subject {
		s := newService()
		s.resume(2, ms)
		s.Go(2, 4, "main.listen", "main.start:1").Run(4, 1).Block(4, "network", accepts)
		s.awaitRequest(2)
		for i := range time.Duration(100) {
			now, session := (i+1)*10*ms, g(10+i)
			s.resume(2, now)
			s.At(now + ms)
			s.answer(2)
			s.Wake(0, 4, "").Run(4, 1).Go(4, session, "main.session", goLine).Block(4, "network", accepts)
			s.Run(session, 1).Syscall(session, sends).Return(session).Block(session, "network", waits)
			s.At(now+2*ms).Wake(0, session, "").Run(session, 1).Syscall(session, waits).Return(session).Exit(session)
		}
		return Of(inputOf(t, s.Reader())).Answer.Subject
	}
	greets, hears := fmt.Sprintf(socket, "Write", 1), fmt.Sprintf(socket, "Read", 2)
	if got := subjectWith("main.listen:2", greets, hears); got != OfRequests {
		t.Errorf("beside a server that speaks first, the subject is %s", got)
	}
	if got := subjectWith("main.listen:0", dials, "internal/poll.(*FD).WaitWrite < "+dials); got != OfRequests {
		t.Errorf("beside dials, the subject is %s", got)
	}
	if got := subjectWith("main.listen:0", greets, hears); got != OfElapsed {
		t.Errorf("beside clients, the subject is %s", got)
	}
}

func TestCopiesOfAnInlinedMiddlewareAreOneFinding(t *testing.T) {
	s := newService()
	for i := range time.Duration(100) {
		now := (i + 1) * 100 * ms
		s.resume(2, now)
		for tick := range time.Duration(5) {
			checks := fmt.Sprintf("main.routes.auth.func%d:7", 1+i%2)
			s.At(now+(tick+1)*10*ms).Sample(2, "example.com/lib.hash:1 < "+checks+dispatch)
		}
		s.answer(2)
	}
	in := inputOf(t, s.Reader())
	if findings := Of(in).Findings; len(in.Trace.Tasks) != 2 || len(findings) != 1 {
		t.Errorf("%d endpoints have %s", len(in.Trace.Tasks), verdict(findings))
	}
}

func TestABackOffThatFewRequestsGetFarIn(t *testing.T) {
	const call, pause = "main.fetch:2", "runtime.selectgo < main.fetch:5" + dispatch
	s, now := newService(), time.Duration(0)
	for i := range 100 {
		now += time.Duration(10+i*i%37) * ms
		s.resume(2, now)
		retries := 1 + i%10/9*2
		for attempt := range retries + 1 {
			s.ask(2, call)
			now += ms
			s.hear(2, now, call)
			if attempt < retries {
				s.Block(2, "select", pause)
				now += 50 * ms << attempt
				s.resume(2, now)
			}
		}
		s.answer(2)
	}
	wantWords(t, wantOf(t, s.sim, "stall in main.fetch"), "in a back-off between attempts.")
}

// awaiting has 20 requests that do something, and then wait for 100 ms.
func awaiting(first, wait string) *sim {
	s := newService()
	for i := range time.Duration(20) {
		now := (i+1)*200*ms + i*i*3*ms
		s.resume(2, now)
		s.Syscall(2, first+" < main.serve:1"+dispatch).Return(2).Block(2, "select", wait+" < main.serve:2"+dispatch)
		s.resume(2, now+100*ms)
		s.answer(2)
	}
	return s.sim
}

func TestAnIdleStreamIsNoFinding(t *testing.T) {
	wantOf(t, awaiting("syscall.read", "runtime.selectgo"), "stall in main.serve")
	wantOf(t, awaiting("syscall.write < net/http.(*response).FlushError", "runtime.selectgo"), "")
}

func TestRequestsQueueAtARateLimiter(t *testing.T) {
	s := awaiting("syscall.read", "runtime.selectgo < golang.org/x/time/rate.(*Limiter).wait")
	wantAdvice(t, wantOf(t, s, "stall in main.serve"), "rate or burst")
}
