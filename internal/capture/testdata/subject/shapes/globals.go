package main

import (
	"bytes"
	"container/list"
	"context"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
)

type record struct {
	id   int
	body []byte
}

func newRecord(id int) *record { return &record{id, make([]byte, size)} }

func (r *record) String() string { return string(r.body) }

func times(add func(i int)) func() {
	return func() {
		for i := range count {
			add(i)
		}
	}
}

type treeNode struct {
	left, right *treeNode
	value       *record
}

func (n *treeNode) insert(key int) *treeNode {
	switch {
	case n == nil:
		return &treeNode{value: newRecord(key)}
	case key < n.value.id:
		n.left = n.left.insert(key)
	default:
		n.right = n.right.insert(key)
	}
	return n
}

type link struct {
	previous, next *link
	value          *record
}

type cache[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]V
}

type sink interface{ write(*record) }

type memorySink struct{ written []*record }

func (s *memorySink) write(r *record) { s.written = append(s.written, r) }

type wide struct {
	padding [40]int
	body    []byte
}

type contextKey struct{}

var (
	index   struct{ root *treeNode }
	queue   struct{ head, tail *link }
	generic = &cache[string, *record]{entries: map[string]*record{}}
	output  sink
	boxed   any
	handler func(int)
	method  func(*record)
	mailbox = struct{ pending chan *record }{make(chan *record, count)}
	shared  sync.Map
	current atomic.Pointer[memorySink]
	recent  = struct{ order *list.List }{list.New()}
	shards  [16]struct{ items map[int]*record }
	tenants = map[int]*memorySink{0: {}, 1: {}, 2: {}}
	words   []string
	logged  bytes.Buffer
	large   = map[[20]int]wide{}
	hidden  unsafe.Pointer
	inner   *sync.Mutex
	waiting []*record
	chain   = context.Background()
	twice   struct{ first, second []*record }
)

func counter() func(int) {
	seen := map[int]*record{}
	return func(i int) { seen[i] = newRecord(i) }
}

var globals = []shape{
	{"tree", "main.index.root", times(func(i int) { index.root = index.root.insert(i * 7919 % count) })},
	{"list", "main.queue.head", times(func(i int) {
		queue.tail = &link{previous: queue.tail, value: newRecord(i)}
		if queue.head == nil {
			queue.head = queue.tail
		} else {
			queue.tail.previous.next = queue.tail
		}
	})},
	{"generic", "main.generic.entries", times(func(i int) { generic.entries[string(rune(i))] = newRecord(i) })},
	{"interface", "main.output.written", func() {
		output = new(memorySink)
		times(func(i int) { output.write(newRecord(i)) })()
	}},
	{"boxed", "main.boxed.written", func() {
		var s memorySink
		times(func(i int) { s.write(newRecord(i)) })()
		boxed = s
	}},
	{"closure", "main.handler.seen", func() {
		handler = counter()
		times(handler)()
	}},
	{"method", "main.method.written", func() {
		method = new(memorySink).write
		times(func(i int) { method(newRecord(i)) })()
	}},
	{"channel", "main.mailbox.pending", times(func(i int) { mailbox.pending <- newRecord(i) })},
	{"sync.Map", "main.shared", times(func(i int) { shared.Store(i, newRecord(i)) })},
	{"atomic", "main.current.written", func() {
		current.Store(new(memorySink))
		times(func(i int) { current.Load().write(newRecord(i)) })()
	}},
	{"container", "main.recent.order", times(func(i int) { recent.order.PushBack(newRecord(i)) })},
	{"shards", "main.shards.items", times(func(i int) {
		shard := &shards[i%len(shards)]
		if shard.items == nil {
			shard.items = map[int]*record{}
		}
		shard.items[i] = newRecord(i)
	})},
	{"tenants", "main.tenants.written", times(func(i int) { tenants[i%len(tenants)].write(newRecord(i)) })},
	{"substrings", "main.words", times(func(int) { words = append(words, strings.Repeat("secret", size/3)[:6]) })},
	{"buffer", "main.logged", times(func(int) { logged.Write(make([]byte, size)) })},
	{"indirect", "main.large", times(func(i int) { large[[20]int{i}] = wide{body: make([]byte, size)} })},
	{"unsafe", "main.hidden", func() {
		hidden = unsafe.Pointer(new(memorySink))
		times(func(i int) { (*memorySink)(hidden).write(newRecord(i)) })()
	}},
	{"interior", "main.inner", func() {
		whole := &cache[int, *record]{entries: map[int]*record{}}
		times(func(i int) { whole.entries[i] = newRecord(i) })()
		inner = &whole.mu
	}},
	{"consumed", "main.waiting", func() {
		times(func(i int) { waiting = append(waiting, newRecord(i)) })()
		waiting = waiting[count-1:]
	}},
	{"context", "main.chain", times(func(i int) { chain = context.WithValue(chain, contextKey{}, newRecord(i)) })},
	{"shared", "main.twice.first", times(func(i int) {
		twice.first = append(twice.first, newRecord(i))
		twice.second = append(twice.second, twice.first[i])
	})},
	{"timers", "runtime.timers", times(func(i int) {
		r := newRecord(i)
		time.AfterFunc(time.Hour, func() { println(r.id) })
	})},
	{"finalizers", "runtime.finalizers", times(func(i int) {
		cycle := &link{value: newRecord(i)}
		cycle.next = &link{next: cycle}
		runtime.SetFinalizer(cycle, func(*link) {})
	})},
}
