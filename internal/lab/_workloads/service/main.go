// The service workload resembles a server: a large live heap, thousands of
// goroutines, many distinct stacks, and profiler labels.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"runtime/pprof"
	"strconv"
	"sync"

	"github.com/goscope/goscope/internal/lab/harness"
)

const (
	defaultGoroutines, defaultStacks = 2000, 1000
	accounts                         = 50_000 // about 30 MB
	entries                          = 64
	funds                            = 1_000_000
)

// account's entries always add up to funds.
type account struct {
	Owner   string
	Entries []int64
}

type request struct {
	account, route int
	reply          chan<- response
}

type response struct {
	account *account
	err     error
}

type service struct {
	locks    [16]sync.Mutex
	accounts []*account
	sessions []chan request
	routes   int
}

func main() {
	harness.Main(func(config harness.Config) func() harness.Operation {
		s := &service{routes: cmp.Or(config.Stacks, defaultStacks)}
		for i := range accounts {
			a := &account{Owner: strconv.Itoa(i), Entries: make([]int64, entries)}
			a.Entries[0] = funds
			s.accounts = append(s.accounts, a)
		}
		for range cmp.Or(config.Goroutines, defaultGoroutines) {
			requests := make(chan request)
			s.sessions = append(s.sessions, requests)
			go s.serve(requests)
		}
		return s.newClient
	})
}

func (s *service) newClient() harness.Operation {
	reply := make(chan response)
	return func() error {
		id := rand.N(accounts)
		s.sessions[rand.N(len(s.sessions))] <- request{account: id, route: rand.N(s.routes), reply: reply}
		r := <-reply
		if r.err != nil {
			return r.err
		}
		var sum int64
		for _, entry := range r.account.Entries {
			sum += entry
		}
		if sum != funds || r.account.Owner != strconv.Itoa(id) {
			return fmt.Errorf("account %d came back as %s's, with %d", id, r.account.Owner, sum)
		}
		return nil
	}
}

func (s *service) serve(requests <-chan request) {
	depth := bits.Len(uint(s.routes - 1))
	for r := range requests {
		pprof.Do(context.Background(), pprof.Labels("route", strconv.Itoa(r.route)), func(context.Context) {
			descend(r.route, depth, func() { r.reply <- s.transfer(r.account) })
		})
	}
}

// descend calls handle on a stack that spells the route in binary.
//
//go:noinline
func descend(route, depth int, handle func()) {
	switch {
	case depth == 0:
		handle()
	case route&1 == 0:
		even(route, depth, handle)
	default:
		odd(route, depth, handle)
	}
}

//go:noinline
func even(route, depth int, handle func()) { descend(route/2, depth-1, handle) }

//go:noinline
func odd(route, depth int, handle func()) { descend(route/2, depth-1, handle) }

// transfer replaces an account by a changed copy, made by way of JSON.
func (s *service) transfer(id int) response {
	lock := &s.locks[id%len(s.locks)]
	lock.Lock()
	defer lock.Unlock()
	text, err := json.Marshal(s.accounts[id])
	if err != nil {
		return response{err: err}
	}
	changed := new(account)
	if err := json.Unmarshal(text, changed); err != nil {
		return response{err: err}
	}
	changed.Entries[0]--
	changed.Entries[rand.N(entries)]++
	s.accounts[id] = changed
	return response{account: changed}
}
