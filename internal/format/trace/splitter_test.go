package trace_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	runtimetrace "runtime/trace"
	"testing"
	"testing/iotest"
	"time"

	"github.com/goscope/goscope/internal/format/trace"
)

func TestEachGenerationIsATraceOfItsOwn(t *testing.T) {
	var whole bytes.Buffer
	if err := runtimetrace.Start(&whole); err != nil {
		t.Fatal(err)
	}
	time.Sleep(1200 * time.Millisecond)
	runtimetrace.Stop()
	eventsIn := func(data []byte) int64 {
		info, err := trace.Read(context.Background(), bytes.NewReader(data), trace.Options{Flushed: true},
			func() []trace.Consumer { return nil })
		if err != nil || len(info.Warnings) > 0 {
			t.Fatal(err, info)
		}
		return info.Events
	}
	splitter, err := trace.NewSplitter(iotest.OneByteReader(bytes.NewReader(whole.Bytes())))
	generations, events := 0, int64(0)
	for err == nil {
		one := bytes.NewBuffer(bytes.Clone(splitter.Header))
		if err = splitter.Next(one); err == nil {
			generations, events = generations+1, events+eventsIn(one.Bytes())
		}
	}
	if !errors.Is(err, io.EOF) || generations < 2 || events != eventsIn(whole.Bytes()) {
		t.Errorf("%d generations with %d of %d events, and then %v", generations, events, eventsIn(whole.Bytes()), err)
	}

	splitter, _ = trace.NewSplitter(bytes.NewReader(append(whole.Bytes()[:16:16], "not a batch"...)))
	if err := splitter.Next(io.Discard); err == nil || errors.Is(err, io.EOF) {
		t.Errorf("damage gives %v", err)
	}
}
