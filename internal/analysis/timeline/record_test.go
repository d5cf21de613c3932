package timeline

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestRecordsComeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		number := func(bits int) uint64 {
			return rapid.Uint64().Draw(t, "number") >> (64 - rapid.IntRange(0, bits).Draw(t, "bits"))
		}
		var written []record
		var data []byte
		var now time.Duration
		for range rapid.IntRange(1, 8).Draw(t, "records") {
			r := record{time: now + time.Duration(number(56)), tag: tag(number(8)), other: number(64)}
			r.stack, r.detail = uint32(number(32)), uint32(number(32))
			written, data, now = append(written, r), r.appendTo(data, now), r.time
		}
		var r record
		data = slices.Clip(data)
		for _, want := range written {
			if data = r.next(data); r != want {
				t.Fatalf("got %+v, want %+v", r, want)
			}
		}
		if len(data) > 0 {
			t.Fatalf("%d bytes are left", len(data))
		}
	})
}
