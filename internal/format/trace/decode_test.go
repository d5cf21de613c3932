package trace

import (
	"encoding/binary"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func newDecoder(data []byte) *decoder {
	return &decoder{counts: go126.varintCounts(), clock: clock{nsPerTick: 64}, data: data}
}

func TestDecodeReturnsWhatWasEncoded(t *testing.T) {
	types := slices.Sorted(maps.Keys(timedEvents))
	rapid.Check(t, func(t *rapid.T) {
		var data []byte
		var want []rawEvent
		var now Time
		for _, typ := range rapid.SliceOf(rapid.SampledFrom(types)).Draw(t, "types") {
			ticks := rapid.Uint64Range(0, 1<<rapid.IntRange(1, 30).Draw(t, "bits")).Draw(t, "ticks")
			now += Time(64 * ticks)
			e := rawEvent{typ: typ, time: now}
			data = binary.AppendUvarint(append(data, byte(typ)), ticks)
			for i := range timedEvents[typ].args {
				e.args[i] = rapid.Uint64().Draw(t, "arg")
				data = binary.AppendUvarint(data, e.args[i])
			}
			want = append(want, e)
		}
		got := make([]rawEvent, len(want)+1)
		n, err := newDecoder(data).decode(got)
		for i := range got {
			clear(got[i].args[len(timedEvents[got[i].typ].args):])
		}
		if err != nil || !slices.Equal(got[:n], want) {
			t.Fatalf("got %v, %v; want %v", got[:n], err, want)
		}
	})
}

func BenchmarkDecode(b *testing.B) {
	const events = 1 << 16
	var data []byte
	for range events {
		typ := []wireType{wireGoStart, wireGoBlock, wireGoUnblock, wireGoSyscallEnd}[rand.N(4)]
		data = append(data, byte(typ))
		for range 1 + len(timedEvents[typ].args) {
			data = binary.AppendUvarint(data, rand.Uint64N(200))
		}
	}
	out := make([]rawEvent, decodeAhead)
	run := func(name string, decodeAll func(*decoder)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				decodeAll(newDecoder(data))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/events, "ns/event")
		})
	}
	run("short", func(d *decoder) {
		for len(d.data) > 0 {
			_, _ = d.decode(out)
		}
	})
	run("bytes", func(d *decoder) {
		for len(d.data) > 0 {
			_ = d.decodeBytes(&out[0])
		}
	})
}
