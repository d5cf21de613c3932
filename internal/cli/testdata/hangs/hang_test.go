package main

import (
	"testing"
	"time"
)

func TestWaitsItsTurn(t *testing.T) { t.Parallel() }

func TestSlow(t *testing.T) { time.Sleep(1900 * time.Millisecond) }

func TestSubtests(t *testing.T) {
	t.Run("first", func(t *testing.T) { t.Parallel() })
	t.Run("no reply", func(t *testing.T) { call(make(chan int)) })
}

func TestParallel(t *testing.T) {
	t.Run("quick", func(t *testing.T) { t.Parallel() })
	t.Run("stuck", func(t *testing.T) {
		t.Parallel()
		answer(make(chan int))
	})
}

func TestRelock(t *testing.T) { newStore().audit() }

func TestCleanup(t *testing.T) {
	s := newStore()
	s.wg.Add(1)
	t.Cleanup(s.stop)
}
