package compiler

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/base/progress"
	"github.com/goscope/goscope/internal/stack"
	"github.com/goscope/goscope/internal/testenv"
)

var notesDir = testenv.Root("internal", "analysis", "compiler", "testdata", "notes")

func patient() *Compiler { return New(Asked, progress.On(io.Discard)) }

func at(function string, line int64) stack.Frame {
	return stack.Frame{Func: "example.com/notes." + function, File: filepath.Join(notesDir, "notes.go"), Line: line}
}

func TestNotesOfBothToolchains(t *testing.T) {
	const mayNotFit = " does not escape, but its size is not a constant and may not fit the stack"
	for _, toolchain := range testenv.Toolchains() {
		t.Setenv("GOTOOLCHAIN", toolchain)
		c := patient()
		for _, tc := range [][2]string{
			{strings.Join(c.Escapes(t.Context(), at("newOrder", 6)), "|"),
				"o escapes to the heap: it is returned (notes.go:7)"},
			{strings.Join(c.Escapes(t.Context(), at("buffer", 11)), "|"),
				"make([]byte, 1048576) escapes to the heap: it is too large for the stack"},
			{strings.Join(c.Escapes(t.Context(), at("buffer", 12)), "|"), ""},
			{
				strings.Join(c.Allocations(t.Context(), at("newOrder", 6), at("keep", 24)), "|"),
				"inlined at notes.go:24, o escapes to the heap: it is stored in something that outlives the call",
			},
			{strings.Join(c.Allocations(t.Context(), at("grow", 28), stack.Frame{}), "|"),
				"make([]int, n)" + mayNotFit},
			{strings.Join(c.Allocations(t.Context(), at("grow", 29), stack.Frame{}), "|"), "append" + mayNotFit},
			{strings.Join(c.Escapes(t.Context(), at("start", 34)), "|"), "func literal escapes to the heap"},
			{strings.Join(c.Allocations(t.Context(), at("put", 38), stack.Frame{}), "|"), ""},
			{c.NotInlined(t.Context(), at("guarded", 16)), "unhandled op DEFER"},
			{c.NotInlined(t.Context(), at("tiny", 19)), ""},
		} {
			if tc[0] != tc[1] {
				t.Errorf("%s says %q, want %q (%v)", toolchain, tc[0], tc[1], c.Failure)
			}
		}
	}
}

func TestOnlyTheRecordedSourceCounts(t *testing.T) {
	t.Chdir(notesDir)
	trimmed := at("newOrder", 6)
	trimmed.File = "example.com/notes/notes.go"
	if len(patient().Escapes(t.Context(), trimmed)) != 1 {
		t.Error("a path from -trimpath is not found in the current module")
	}
	if notes := patient().Escapes(t.Context(), at("another", 6)); notes != nil {
		t.Errorf("a line that is in another function now has %q", notes)
	}
	info, err := os.Stat("notes.go")
	if err != nil {
		t.Fatal(err)
	}
	c := patient()
	c.Source.Built = info.ModTime().Add(-time.Second)
	if notes := c.Escapes(t.Context(), at("newOrder", 6)); notes != nil {
		t.Errorf("a file that was changed since has %q", notes)
	}
}

func TestRunningOutOfTimeSaysHowToWait(t *testing.T) {
	c := New(time.Nanosecond, progress.On(io.Discard))
	notes := c.Escapes(t.Context(), at("newOrder", 6))
	if notes != nil || c.Failure == nil || !strings.Contains(c.Failure.Error(), "-compiler waits") {
		t.Errorf("got %q, and the failure %v", notes, c.Failure)
	}
}
