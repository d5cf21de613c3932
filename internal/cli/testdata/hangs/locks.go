package main

import (
	"fmt"
	"sync"
	"time"
)

// store has a janitor, and a reader that comes through a helper. Neither ever holds the lock for long.
type store struct {
	name  string
	mu    sync.Mutex
	items map[int]int
	index *index
	done  chan struct{}
	wg    sync.WaitGroup
}

func newStore() *store {
	s := &store{items: map[int]int{1: 1}, done: make(chan struct{})}
	s.index = &index{store: s}
	go s.janitor()
	later(3, func() { s.get(1) })
	later(2, func() { s.getTwo() })
	return s
}

func (s *store) janitor() {
	select {
	case <-s.done:
	case <-time.After(time.Hour):
	}
}

func (s *store) get(key int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.items[key]
}

func (s *store) getTwo() int { return s.get(1) + s.get(2) }

func (s *store) put() {
	s.mu.Lock()
	defer s.mu.Unlock()
	pause()
	s.index.add()
}

func (s *store) each(visit func(int)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key := range s.items {
		visit(key)
	}
}

func (s *store) String() string { return fmt.Sprint(s.get(1)) }

func (s *store) audit() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.name = fmt.Sprintf("%v", s)
}

func (s *store) publish(to chan int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	to <- 1
}

func (s *store) start() {
	for range 2 {
		s.wg.Go(func() {
			pause()
			s.get(1)
		})
	}
}

func (s *store) stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.wg.Wait()
}

func (s *store) flusher(flushed chan int) {
	pause()
	flushed <- s.get(1)
}

func (s *store) flush(flushed chan int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	<-flushed
}

func shutDown(s *store, flushed chan int) { s.flush(flushed) }

func (s *store) tryUpdate(key int) bool {
	s.mu.Lock()
	if key < 0 {
		return false
	}
	s.mu.Unlock()
	return true
}

func (s *store) work(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

type index struct {
	sync.RWMutex
	store *store
	size  int
}

func (x *index) add() {
	x.Lock()
	defer x.Unlock()
	x.size++
}

func (x *index) len() int {
	x.RLock()
	defer x.RUnlock()
	return x.size
}

func (x *index) read(then func()) {
	x.RLock()
	defer x.RUnlock()
	pause()
	then()
}

func (x *index) rebuild() {
	x.Lock()
	defer x.Unlock()
	x.size = x.len()
}

func (x *index) broadcast(to chan int) {
	x.RLock()
	defer x.RUnlock()
	to <- x.size
}

// server has two locks.
type server struct {
	port            int
	stateMu, connMu sync.Mutex
}

func (s *server) state() {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
}

func (s *server) conns() {
	s.connMu.Lock()
	defer s.connMu.Unlock()
}

func (s *server) reload() {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	pause()
	s.conns()
}

func (s *server) accept() {
	s.connMu.Lock()
	defer s.connMu.Unlock()
	pause()
	s.state()
}

type account struct {
	balance int
	mu      sync.Mutex
}

func (a *account) add(amount int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.balance += amount
}

func (a *account) pay(to *account) {
	a.mu.Lock()
	defer a.mu.Unlock()
	pause()
	to.add(1)
}

// checkedMutex wraps a lock, as large projects do to add assertions.
type checkedMutex struct {
	mu   sync.Mutex
	held bool
}

func (m *checkedMutex) Lock() {
	m.mu.Lock()
	m.held = true
}

func (m *checkedMutex) Unlock() {
	m.held = false
	m.mu.Unlock()
}

type mailbox struct {
	unread int
	mu     checkedMutex
}

func (m *mailbox) markRead() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.unread = 0
}

func (m *mailbox) deliver(to chan int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	to <- m.unread
}

var configMu, routesMu sync.Mutex

func readConfig() {
	configMu.Lock()
	defer configMu.Unlock()
}

func reloadConfig() {
	configMu.Lock()
	defer configMu.Unlock()
	pause()
	routesMu.Lock()
	defer routesMu.Unlock()
}

func addRoute() {
	routesMu.Lock()
	defer routesMu.Unlock()
	pause()
	readConfig()
}

var once sync.Once

func setUp() { once.Do(loadDefaults) }

var loadDefaults func()

func keep(count int, f func()) {
	for range count {
		go func() {
			for {
				f()
			}
		}()
	}
}

func init() {
	scenes["order"] = func() {
		s := newStore()
		go s.put()
		go s.index.read(func() { s.get(1) })
		later(4, func() { s.index.len() })
	}
	scenes["order-beside-work"] = func() {
		scenes["order"]()
		keep(1, func() {})
	}
	scenes["order-in-one-struct"] = func() {
		s := new(server)
		go s.reload()
		go s.accept()
		later(3, s.state)
		later(1, s.conns)
	}
	scenes["order-of-one-type"] = func() {
		a, b := new(account), new(account)
		go a.pay(b)
		go b.pay(a)
		later(3, func() { a.add(1) })
	}
	scenes["order-of-globals"] = func() {
		go reloadConfig()
		go addRoute()
		later(3, readConfig)
		later(2, reloadConfig)
	}
	scenes["relock-in-callback"] = func() {
		s := newStore()
		go func() { s.each(func(key int) { s.get(key) }) }()
	}
	scenes["relock-in-string"] = func() { go newStore().audit() }
	scenes["relock-once"] = func() {
		loadDefaults = func() { setUp() }
		go setUp()
		later(3, setUp)
	}
	scenes["read-twice"] = func() {
		x := new(index)
		for range 2 {
			go x.read(func() { x.len() })
		}
		time.AfterFunc(75*time.Millisecond, x.add)
		later(4, func() { x.len() })
	}
	scenes["read-then-write"] = func() {
		x := new(index)
		go x.read(x.add)
		later(4, func() { x.len() })
	}
	scenes["write-then-read"] = func() {
		x := new(index)
		go x.rebuild()
		later(4, func() { x.len() })
	}
	scenes["send"] = func() { go newStore().publish(make(chan int)) }
	scenes["send-under-read-lock"] = func() {
		x := new(index)
		go x.broadcast(make(chan int))
		time.AfterFunc(75*time.Millisecond, x.add)
		later(4, func() { x.len() })
	}
	scenes["send-under-wrapped-lock"] = func() {
		m := new(mailbox)
		go m.deliver(make(chan int))
		later(4, m.markRead)
	}
	scenes["wait"] = func() {
		s := newStore()
		s.start()
		go s.stop()
	}
	scenes["receive"] = func() {
		s, flushed := newStore(), make(chan int)
		go s.flusher(flushed)
		go shutDown(s, flushed)
	}
	scenes["never-unlocked"] = func() { newStore().tryUpdate(-1) }

	busy := func(do func()) {
		s := newStore()
		keep(8, func() { s.work(do) })
		keep(1, func() { s.getTwo() })
	}
	scenes["busy-sleeping"] = func() { busy(func() { time.Sleep(5 * time.Millisecond) }) }
	scenes["busy-on-a-timer"] = func() { busy(func() { <-time.After(5 * time.Millisecond) }) }
	scenes["busy-with-slow-receiver"] = func() {
		s, to := newStore(), make(chan int)
		keep(8, func() { s.publish(to) })
		keep(1, func() { time.Sleep(time.Duration(<-to) * 5 * time.Millisecond) })
	}
	scenes["busy-readers"] = func() {
		x := new(index)
		keep(4, func() { x.read(func() {}) })
		keep(2, x.add)
	}
}
