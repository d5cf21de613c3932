package inject

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/format/recording"
)

func TestReadMark(t *testing.T) {
	const mark = "GOSCOPE RECORDER, EXCHANGE 1, METHOD 1."
	for _, before := range []int{0, 1<<20 - 10, 3 << 20} {
		if got, err := ReadMark(strings.NewReader(strings.Repeat("x", before) + mark)); got != Portable || err != nil {
			t.Errorf("after %d bytes: method %d, %v", before, got, err)
		}
	}
	if got, err := ReadMark(strings.NewReader(strings.ToLower(mark))); got != None || err != nil {
		t.Errorf("without a mark: method %d, %v", got, err)
	}
	_, err := ReadMark(strings.NewReader("GOSCOPE RECORDER, EXCHANGE 99, METHOD 0."))
	if err == nil || !strings.Contains(err.Error(), "Upgrade goscope") {
		t.Errorf("a later exchange gives %v", err)
	}
}

// Deployed binaries read this text, so it must never change for their version.
func TestOrderOfExchange1(t *testing.T) {
	order := Order{
		MaxBytes: 1, Duration: 2, Trace: true, Stream: true, Metrics: true, Period: 4, Holders: Holders{8, 9, 10},
		Rates: recording.Rates{CPUHz: 3, MemBytes: 5, BlockNanos: 6, MutexFraction: 7},
	}
	if got, want := string(order.Text()), "1 2 3 19 4 5 6 7 0 8 9 10 \x00"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEventsOfExchange1(t *testing.T) {
	got := ParseProgress("block-rate 100 10000 \nmutex-rate 110 10 \nstart 120 2 go1.26.8\n" +
		"ending 900 0 duration\nflushed 910 359476 \npaused 920 0 \nresumed 930 0 \nfinished 940 0 \n")
	want := Progress{
		Start: time.Unix(0, 120), GoVersion: "go1.26.8", GOMAXPROCS: 2, Cause: CauseDuration, Finished: true,
		Ending: time.Unix(0, 900), End: time.Unix(0, 910), Size: 359476, Flushed: true,
		Rates: recording.Rates{BlockNanos: 10000, MutexFraction: 10},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
