package trace_test

import (
	"path/filepath"
	"testing"
	"unicode"

	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/format/trace/tracetest"
	"github.com/goscope/goscope/internal/testenv"
)

// FuzzRead checks that any input gives a valid stream or an error, within a bound on memory.
func FuzzRead(f *testing.F) {
	files, _ := filepath.Glob("testdata/awkward/*.trace")
	for _, file := range files {
		if data := testenv.ReadFile(f, file); len(data) < 4000 {
			f.Add(data)
		}
	}
	for _, seed := range tracetest.Seeds() {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var messages []string
		size, _ := allocatedBy(func() {
			if info, err := read(t, data, trace.Options{}); err != nil {
				messages = []string{err.Error()}
			} else {
				messages = info.Warnings
			}
		})
		// Of the fixed part, the parser of the old formats takes 34 MB.
		if size > 40<<20+1000*uint64(len(data)) {
			t.Errorf("allocated %d bytes for a file of %d", size, len(data))
		}
		for _, message := range messages {
			for _, r := range message {
				if unicode.IsControl(r) && r != '\n' {
					t.Errorf("a control character in %q", message)
				}
			}
		}
	})
}
