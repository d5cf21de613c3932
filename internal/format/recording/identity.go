package recording

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"time"
)

// Identity tells a recording from all others, wherever it lies, whatever it is called, and however far it has grown.
type Identity struct {
	// ID is the day and time of its start, or "undated", and a hash.
	ID string
	// Former are the IDs that it may have had before its manifest was there, or complete.
	Former []string
	// Bytes rises as the recording grows.
	Bytes int64
}

// Identify reads little of a recording that has a manifest or a trace.
// Exported tables keep the IDs, so a change to them would make duplicates there.
func (r *Recording) Identify() Identity {
	id, m := Identity{Bytes: r.storedBytes()}, r.manifest()
	byTrace := r.idByTrace()
	if m.Start.IsZero() {
		id.ID = byTrace
		if byTrace == "" {
			id.ID = r.idByOtherFiles()
		}
		return id
	}
	if byTrace != "" {
		id.Former = append(id.Former, byTrace)
	}
	facts := m.facts(m.Start)
	id.ID = idOf(m.Start, facts)
	// Flight recordings that are saved close together reach back to the same start.
	if m.Trigger != "" && !m.End.IsZero() {
		id.ID, id.Former = idOf(m.Start, fmt.Append(facts, m.End.UnixNano())), append(id.Former, id.ID)
	}
	return id
}

// ProcessStart returns when the recorded process started, or zero.
func (r *Recording) ProcessStart() time.Time {
	m := r.manifest()
	if m.Producer == ByRun {
		return m.Start
	}
	return m.ProcessStart
}

// ProcessID is the same for all recordings of one process. Where its start is not known, it is the recording's ID.
func (r *Recording) ProcessID() string {
	start := r.ProcessStart()
	if start.IsZero() {
		return r.Identify().ID
	}
	return idOf(start, r.Manifest.facts(start))
}

func (m *Manifest) facts(start time.Time) []byte {
	return fmt.Appendf(nil, "%d %q %q", start.UnixNano(), m.Service, m.Host)
}

func idOf(start time.Time, facts []byte) string {
	date, sum := "undated", sha256.Sum256(facts)
	if !start.IsZero() {
		date = start.UTC().Format("20060102T150405Z")
	}
	return fmt.Sprintf("%s-%x", date, sum[:8])
}

// Fingerprint tells a trace from all others, by the thread ids and clock readings with which it opens.
// It stays the same as the trace grows, since the runtime's shortest whole generation is longer.
func (f *File) Fingerprint() []byte { return f.head[:min(len(f.head), 1<<10)] }

// idByTrace returns "" without a trace.
func (r *Recording) idByTrace() string {
	file, err := r.OpenTrace()
	if err != nil {
		return ""
	}
	defer file.Close()
	return idOf(time.Time{}, file.Fingerprint())
}

func (r *Recording) idByOtherFiles() string {
	if m, _ := r.Metrics(); m != nil && !m.Start.IsZero() {
		return idOf(m.Start, fmt.Append(nil, m.Start.UnixNano()))
	}
	// A file that cannot be read adds nothing, and a hash takes every write.
	content := sha256.New()
	if r.profile != nil {
		_ = r.profile.Write(content)
	}
	if r.perf != nil {
		content.Write(r.perf.head)
	}
	for _, kind := range ProfileKinds {
		if file, _ := r.Profile(kind); file != nil && r.folder != nil {
			_ = file.Write(content)
		}
	}
	if d, _ := r.Dump(); d != nil {
		for _, s := range d.Profile().Samples {
			fmt.Fprintln(content, s.Value, s.Stack, s.Labels)
		}
	}
	return idOf(time.Time{}, content.Sum(nil))
}

func (r *Recording) storedBytes() (size int64) {
	switch {
	case r.trace != nil:
		size = r.trace.Size()
		if size < 0 { // a stream, which counts as far as it can be read
			size, _ = io.Copy(io.Discard, r.trace.reader())
		}
	case r.metrics != nil:
		size = int64(r.metrics.Readings)
	case r.folder != nil:
		for _, name := range ownFiles(r.folder) {
			if info, err := fs.Stat(r.folder, name); err == nil {
				size += info.Size()
			}
		}
	}
	return size
}
