package leakcheck

import (
	"testing"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestNoLeak(t *testing.T) { goleak.VerifyNone(t) }

func TestLeakIsStillFound(t *testing.T) {
	stop := make(chan struct{})
	defer close(stop)
	go func() { <-stop }()
	if goleak.Find() == nil {
		t.Error("goleak missed a goroutine")
	}
}
