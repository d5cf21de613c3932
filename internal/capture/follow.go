package capture

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"sync"

	"github.com/goscope/goscope/internal/capture/inject"
	"github.com/goscope/goscope/internal/capture/sleeper"
	"github.com/goscope/goscope/internal/format/recording"
)

// Follower follows the trace of a process with a sleeping recorder, and then that of its successor.
type Follower struct {
	PID   int
	CPUHz int

	process *sleeper.Process // the last that was found
}

// Follow hands the trace to read for as long as it lasts, with what is known of the process.
func (f *Follower) Follow(ctx context.Context, read func(recording.Manifest, io.Reader) error) error {
	process, err := f.find()
	if err != nil {
		return err
	}
	defer process.Close()
	f.process = process
	m := describe(process)
	m.Rates.CPUHz = f.CPUHz
	awake, err := process.Wake(ctx, inject.Order{MaxBytes: math.MaxInt64, Trace: true, Rates: m.Rates})
	if err != nil {
		return err
	}
	stop := context.AfterFunc(ctx, awake.Close)
	defer stop()

	var wantsTracer bool
	var listening sync.WaitGroup
	listening.Go(func() { _, _ = io.Copy(io.Discard, awake.Stream) })
	listening.Go(func() {
		for lines := bufio.NewScanner(awake.Log); lines.Scan(); {
			if said := inject.ParseProgress(lines.Text() + "\n"); said.TracerTaken || said.Yielded {
				wantsTracer = true
				awake.Close()
			}
		}
	})
	err = read(m, awake.Trace)
	awake.Close()
	listening.Wait()
	switch {
	case wantsTracer:
		return fmt.Errorf("%s is tracing itself, and Go has only one tracer", process)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, os.ErrClosed):
		return fmt.Errorf("the trace of %s has ended", process)
	}
	return err
}

func (f *Follower) find() (*sleeper.Process, error) {
	if f.process == nil {
		return sleeper.Find(f.PID)
	}
	return f.process.Successor()
}
