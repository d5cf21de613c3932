//go:build unix

package lab

import (
	"bytes"
	"testing"
	"time"

	"github.com/google/pprof/profile"
)

func TestProveCPU(t *testing.T) {
	var empty bytes.Buffer
	if err := (&profile.Profile{Period: int64(10 * time.Millisecond)}).Write(&empty); err != nil {
		t.Fatal(err)
	}
	if err := proveCPU(empty.Bytes(), 100, time.Millisecond); err != nil {
		t.Errorf("an idle process needs no samples: %v", err)
	}
	wantError(t, proveCPU(empty.Bytes(), 100, time.Second), "took no sample")
	wantError(t, proveCPU(empty.Bytes(), 500, time.Millisecond), "every 10ms, not every 2ms")
	wantError(t, proveCPU(nil, 100, time.Millisecond), "wrote no profile")
}
