package suite

import (
	"testing"
	"time"
)

func TestAlone(*testing.T) { time.Sleep(200 * time.Millisecond) }

func TestTogether(t *testing.T) {
	for _, name := range []string{"left", "right"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			time.Sleep(100 * time.Millisecond)
		})
	}
}
