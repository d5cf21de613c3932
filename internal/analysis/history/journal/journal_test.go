package journal

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/goscope/goscope/internal/format/trace"
)

func TestEntriesComeBack(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	rapid.Check(t, func(t *rapid.T) {
		j := New(rapid.SampledFrom([]int{1, 3 * pageSize, DefaultMemory}).Draw(t, "memory"))
		defer j.Close()
		length := rapid.Custom(func(t *rapid.T) time.Duration {
			return time.Duration(rapid.Int64Range(0, 1<<rapid.IntRange(0, 41).Draw(t, "bits")).Draw(t, "length"))
		})
		shapes := rapid.SliceOfN(rapid.SliceOfN(length, 5, 5), 1, 8).Draw(t, "shapes")
		refs, entries, now := []Ref{None}, []Entry{{}}, trace.Time(1<<42)
		for i := range rapid.IntRange(1, 4000).Draw(t, "count") {
			shape := shapes[i%len(shapes)]
			now += shape[0]
			e := Entry{
				Resumed: now, Woken: now - shape[1], Stopped: now - shape[1] - shape[2], Paused: shape[1] / 2,
				Previous: refs[int(shape[3])%len(refs)], Waker: refs[int(shape[4])%len(refs)],
				Stack: trace.StackID(shape[3]), WakerStack: trace.StackID(shape[4]),
				State: trace.State(i % trace.NumStates), Kind: Kind(i % 4), Owner: uint64(shape[2]),
			}
			refs, entries = append(refs, j.Append(&e)), append(entries, e)
		}
		for i := len(refs) - 1; i > 0; i-- {
			var got Entry
			j.Read(refs[i], &got)
			if got != entries[i] || refs[i] <= refs[i-1] || j.Err() != nil {
				t.Fatalf("entry %d at %d: got %+v, want %+v; error %v", i, refs[i], got, entries[i], j.Err())
			}
		}
	})
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestNoTemporaryFolder(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "absent"))
	j := New(1)
	defer j.Close()
	first := j.Append(&Entry{Stack: 7})
	if j.Err() != nil {
		t.Errorf("a small journal needs no file: %v", j.Err())
	}
	for range pageSize {
		j.Append(&Entry{Previous: first})
	}
	var e Entry
	j.Read(first, &e)
	if j.Err() == nil || !strings.Contains(j.Err().Error(), "TMPDIR") || e != (Entry{Kind: Birth}) {
		t.Errorf("got %+v and the error %v", e, j.Err())
	}
}
