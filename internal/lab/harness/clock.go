//go:build unix && go1.22

package harness

import (
	"sync/atomic"
	"time"
)

// loadClock stands still while the process is frozen. The lab adds to frozen
// before it thaws the process, so no goroutine ever sees the gap.
type loadClock struct {
	origin time.Time
	frozen *atomic.Int64
}

func (c *loadClock) now() time.Duration {
	for {
		frozen := c.frozen.Load()
		elapsed := time.Since(c.origin)
		if c.frozen.Load() == frozen {
			return elapsed - time.Duration(frozen)
		}
	}
}

func (c *loadClock) sleepUntil(t time.Duration) {
	for left := t - c.now(); left > 0; left = t - c.now() {
		time.Sleep(left)
	}
}

func (c *loadClock) sleep(d time.Duration) { c.sleepUntil(c.now() + d) }
