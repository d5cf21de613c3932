package perfetto

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/goscope/goscope/internal/base/progress"
	"github.com/goscope/goscope/internal/export"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/session"
)

const ms = time.Millisecond

// exporter writes traces, and reads the result as Perfetto would.
type exporter struct {
	*testing.T
	schema   protoreflect.MessageDescriptor
	dir      string
	warnings []string
}

func newExporter(t *testing.T) *exporter {
	return &exporter{T: t, schema: published(t), dir: t.TempDir()}
}

func (x *exporter) source(name string, data []byte) *export.Source {
	path := filepath.Join(x.dir, name)
	must(x, os.WriteFile(path, data, 0o600))
	in, err := recording.Open(path, nil)
	must(x, err)
	x.Cleanup(func() { in.Close() })
	return &export.Source{
		Recording: session.New(name, in, progress.On(io.Discard)).Recordings[0],
		Warn:      func(warning string) { x.warnings = append(x.warnings, warning) },
	}
}

func (x *exporter) export(t failer, opts Options, sources ...*export.Source) *imported {
	t.Helper()
	var out bytes.Buffer
	x.warnings, opts.MaxTracks = nil, cmp.Or(opts.MaxTracks, DefaultMaxTracks)
	if err := Write(x.Context(), &out, sources, opts); err != nil {
		t.Fatalf("%v", err)
	}
	im := load(t, decode(t, x.schema, out.Bytes()))
	im.warnings = x.warnings
	return im
}

func exportOne(t *testing.T, data []byte, opts Options) *imported {
	t.Helper()
	x := newExporter(t)
	return x.export(t, opts, x.source("app", data))
}

func (im *imported) of(categories ...string) []*slice {
	return slices.DeleteFunc(slices.Clone(im.slices), func(s *slice) bool {
		return !slices.Contains(categories, s.category)
	})
}

// String gives times in milliseconds, which hides the nanoseconds between a simulation's steps.
func (s *slice) String() string {
	text := fmt.Sprintf("%s: %s %d-%d",
		strings.TrimPrefix(s.track, "app 1/"), s.name, s.start.Round(ms)/ms, s.end.Round(ms)/ms)
	if s.category == "region" && s.parent != nil {
		text += " in " + s.parent.name
	}
	for _, name := range slices.Sorted(maps.Keys(s.args)) {
		value := s.args[name]
		if strings.HasSuffix(name, "_ns") {
			value = time.Duration(value.(uint64)).Round(ms)
		}
		text += fmt.Sprintf(" %s=%v", name, value)
	}
	if s.stack != "" {
		text += " @ " + s.stack
	}
	return text
}

// expect compares items, in any order, with the lines of want.
func expect[T any](t *testing.T, items []T, want string) {
	t.Helper()
	var got, wanted []string
	for _, item := range items {
		got = append(got, fmt.Sprint(item))
	}
	for line := range strings.Lines(strings.TrimSpace(want)) {
		wanted = append(wanted, strings.TrimSpace(line))
	}
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(wanted))) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(wanted, "\n"))
	}
}

// level returns a counter's value at a time, or -1 before its first.
func (im *imported) level(path string, t time.Duration) int64 {
	value := int64(-1)
	for _, r := range im.counters["app 1/"+path] {
		if r.time <= t {
			value = r.value
		}
	}
	return value
}
