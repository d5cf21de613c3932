//go:build unix

package capture

import (
	"os"
	"slices"
	"syscall"
	"testing"
)

func TestOnlyASignalBeforeTheStartHasMissedTheChild(t *testing.T) {
	r := newRelay()
	defer r.close()
	toGroup := func(sig os.Signal) {
		r.witness.seen[sig] = true
		r.signals <- sig
	}
	toGroup(syscall.SIGUSR1)
	err := r.start(func() error {
		toGroup(syscall.SIGUSR2)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}

	var reached []bool
	ended := make(chan error, 1)
	err = r.during(func() error { return <-ended }, func(_ os.Signal, hasReached bool) {
		reached = append(reached, hasReached)
		if len(reached) == 2 {
			close(ended)
		}
	})
	if err != nil || !slices.Equal(reached, []bool{false, true}) {
		t.Errorf("that they reached it is %v; %v", reached, err)
	}
}
