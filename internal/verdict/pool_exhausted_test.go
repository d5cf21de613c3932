package verdict

import (
	"testing"
	"time"

	"github.com/goscope/goscope/internal/format/trace/tracetest"
)

// pooling has four workers take turns with one connection, for 10 ms each, while main waits for them.
func pooling(reason, takes, givesBack string) *sim {
	const workers = 4
	s := tracetest.NewSim(2)
	for id := range g(workers) {
		s.Go(1, 2+id, "main.worker", "main.main:1")
	}
	s.Block(1, "sync", joins)
	for id := range g(workers - 1) {
		s.Run(3+id, 0).Block(3+id, reason, takes+" < main.query:3 < main.worker:1")
	}
	s.Run(2, 0)
	for i := range time.Duration(100) {
		holder, next := g(2+i%workers), g(2+(i+1)%workers)
		timerWait(s, holder, 10*i*ms, 10*(i+1)*ms, "sleep", "time.Sleep < main.query:4 < main.worker:1")
		s.Wake(holder, next, givesBack+" < main.query:5 < main.worker:1")
		s.Block(holder, reason, takes+" < main.query:3 < main.worker:1").Run(next, 0)
	}
	return s.Wake(2, 1, done+"main.worker:2").Exit(2).Run(1, 0)
}

func TestPoolExhausted(t *testing.T) {
	f := wantOf(t, pooling("chan receive", "runtime.chanrecv1", "runtime.chansend1"), "pool-exhausted in main.query")
	wantCost(t, f, Wall, 750*ms)
	wantOf(t, pooling("chan receive", "runtime.chanrecv1 < main.(*pool).get:8",
		"runtime.chansend1 < main.(*pool).put:9"),
		"pool-exhausted in main.query")
	wantOf(t, pooling("chan send", "runtime.chansend1", "runtime.chanrecv1"), "pool-exhausted in main.query")
	f = wantOf(t, pooling("select", "database/sql.(*DB).conn < database/sql.(*DB).Query", "database/sql.(*Rows).Close"),
		"pool-exhausted in main.query")
	wantPlaces(t, f, "", "database/sql.(*DB).Query")
}

func TestIdleConnectionsHaveNoPlaceInAHandlersPool(t *testing.T) {
	const reads = "internal/poll.(*FD).Read < net.(*conn).Read < net/http.(*conn).readRequest < " + connection
	s := newService()
	for idle := range g(10) {
		s.resume(2, 0)
		s.Go(2, 10+idle, connection, "net/http.(*Server).Serve").Run(10+idle, 1).Block(10+idle, "network", reads)
		s.awaitRequest(2)
	}
	for i := range time.Duration(20) {
		holder, next, now := g(2+i%2), g(3-i%2), (i+1)*100*ms
		s.resume(holder, now)
		s.Block(holder, "sleep", "time.Sleep < main.show:2"+dispatch)
		s.resume(next, now)
		s.Block(next, "chan send", "runtime.chansend1 < main.show:1"+dispatch)
		s.resume(holder, now+90*ms)
		s.Wake(holder, next, "runtime.chanrecv1 < main.show:3"+dispatch)
		s.answer(holder)
		s.Run(next, 0)
		s.answer(next)
	}
	for idle := range g(10) {
		s.Wake(0, 10+idle, "").Run(10+idle, 0).Syscall(10+idle, reads).Return(10 + idle).Exit(10 + idle)
	}
	f := wantOf(t, s.sim, "pool-exhausted in main.show")
	wantWords(t, f, "About one goroutine at a time had a place in it, mostly asleep")
}
