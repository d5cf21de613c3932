package anonymize

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	runtimemetrics "runtime/metrics"
	"slices"

	"github.com/goscope/goscope/internal/base/outfile"
	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/format/dump"
	"github.com/goscope/goscope/internal/format/metrics"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/session"
)

// Recording anonymizes the files of one recording.
type Recording struct {
	*Names
	source *session.Recording
	words  []string
	warn   func(string)

	sizes map[string]int64 // of the files that were written
	lost  map[string]int64 // the least number of bytes that a file's copy lacks
}

// NewRecording prepares to anonymize a recording. Its copy has the given words in place of the program's command line.
func NewRecording(names *Names, source *session.Recording, words []string, warn func(string)) *Recording {
	r := &Recording{
		Names: names, source: source, words: words, warn: warn, sizes: map[string]int64{}, lost: map[string]int64{},
	}
	for _, name := range source.Lacks {
		r.lose(name, 1)
	}
	return r
}

// lose notes a loss for the manifest, by which readers know that the copy is not whole.
func (r *Recording) lose(name string, bytes int64) {
	if bytes > 0 && recording.KindOf(name) != "" {
		r.lost[name] += bytes
	}
}

// ErrUnknownFile refuses a kind of file that has no rewriter.
var ErrUnknownFile = errors.New("goscope cannot anonymize this kind of file")

// rewriter writes a file anew. If the file cannot be anonymized, it must fail before it writes.
type rewriter func(r *Recording, ctx context.Context, w io.Writer, in io.Reader) error

// rewriters is the allow-list of files. A new kind needs a line here.
var rewriters = map[string]rewriter{
	recording.TraceFile:     (*Recording).trace,
	recording.SingleDump:    (*Recording).dump,
	recording.MetricsFile:   (*Recording).metrics,
	recording.SingleMetrics: (*Recording).metrics,
	recording.SingleProfile: (*Recording).profile,
	recording.CallsFile:     (*Recording).callSums,
	recording.KeptCallsFile: (*Recording).keptCalls,
	recording.HoldersFile:   (*Recording).holders,
}

// File writes a file other than the manifest. After an error that came before
// the first write, the recording can do without the file.
func (r *Recording) File(ctx context.Context, w io.Writer, entry recording.Entry) error {
	rewrite := rewriters[entry.Name]
	if slices.Contains(recording.ProfileKinds, recording.KindOf(entry.Name)) {
		rewrite = (*Recording).profile
	}
	if recording.KindOf(entry.Name) == recording.KindDump {
		rewrite = (*Recording).dump
	}
	if rewrite == nil {
		return ErrUnknownFile
	}
	counted := &outfile.Counter{W: w}
	in, err := entry.Open()
	if err == nil {
		defer in.Close()
		err = rewrite(r, ctx, counted, in)
	}
	if err != nil {
		r.lose(entry.Name, 1)
		return err
	}
	r.sizes[entry.Name] = counted.Bytes
	return nil
}

func (r *Recording) trace(ctx context.Context, w io.Writer, _ io.Reader) error {
	rewrite := func(file *recording.File, opts trace.Options) (*trace.Rewritten, error) {
		return trace.Rewrite(ctx, w, file, opts, r.Names)
	}
	result, err := session.ReadTrace(r.source, rewrite)
	if err != nil {
		return err
	}
	r.lose(recording.TraceFile, result.Missing)
	for _, warning := range result.Warnings {
		r.warn(warning)
	}
	return nil
}

func (r *Recording) profile(_ context.Context, w io.Writer, in io.Reader) error {
	file, err := profile.Parse(in)
	if err != nil {
		return err
	}
	return file.Renamed(r.Names).Write(w)
}

func (r *Recording) dump(_ context.Context, w io.Writer, in io.Reader) error {
	d, err := dump.Parse(in)
	if err != nil {
		return err
	}
	for _, warning := range d.Warnings {
		r.warn(warning)
	}
	return d.WriteRenamed(w, r.Names)
}

func (r *Recording) metrics(ctx context.Context, w io.Writer, in io.Reader) error {
	known := map[string]bool{}
	for _, d := range runtimemetrics.All() {
		known[d.Name] = true
	}
	lines, out := bufio.NewScanner(plaintext.Decode(in)), metrics.NewWriter(w)
	lines.Buffer(nil, metrics.MaxLine)
	written := 0
	var damage error
	for ctx.Err() == nil && lines.Scan() {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		var old *metrics.Reading
		old, damage = metrics.Parse(lines.Bytes())
		if damage != nil {
			break
		}
		err := out.Write(metrics.Reading{
			Time:    old.Time.UTC(),
			Buckets: renameKeys(old.Buckets, known, r.Names), Values: renameKeys(old.Values, known, r.Names),
			Process: metrics.Process{CPUTime: old.Process.CPUTime, RSS: old.Process.RSS},
		})
		written++
		if err != nil {
			return err
		}
	}
	damage = cmp.Or(damage, lines.Err())
	if written == 0 {
		return cmp.Or(damage, errors.New("the file is empty"))
	} else if damage != nil {
		r.warn(fmt.Sprintf("left out the metrics from reading %d on: %v", written+1, damage))
	}
	return ctx.Err()
}

func renameKeys[V any](old map[string]V, known map[string]bool, names *Names) map[string]V {
	renamed := make(map[string]V, len(old))
	for key, value := range old {
		if !known[key] {
			key = names.Text(key)
		}
		renamed[key] = value
	}
	return renamed
}
