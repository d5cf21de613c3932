package watch

import (
	"testing"
	"time"
)

func subscribe(events chan int) { <-events }

func watchAll(count int) {
	for range count {
		go subscribe(make(chan int))
	}
	time.Sleep(50 * time.Millisecond)
}

func TestWatch(t *testing.T) {
	t.Run("none", func(*testing.T) { watchAll(0) })
	t.Run("many", func(*testing.T) { watchAll(40) })
}

func TestLater(*testing.T) { time.Sleep(50 * time.Millisecond) }
