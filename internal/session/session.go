// Package session opens an input, and answers questions about it: its report, a profile, a function's source, a
// request, the timeline. Commands, the viewer and the exports all ask here, so that they show the same figures.
//
// An answer comes with warnings of what it leaves out. Only the compiler's notes for Source, and an index if a
// report is asked for one, are kept between questions, and several may be asked at once.
package session

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/analysis/compiler"
	"github.com/goscope/goscope/internal/analysis/filter"
	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/progress"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace"
)

// Session is an opened input.
type Session struct {
	// Name is the input's, as it was given.
	Name string
	// Recordings has at least one.
	Recordings []*Recording

	input    *recording.Input
	progress *progress.Line
}

// Recording answers for one recording of an input.
type Recording struct {
	*recording.Recording
	session *Session

	index atomic.Pointer[analysis.Index]

	compiling sync.Mutex
	compiler  *compiler.Compiler
}

// Selection is the part of a recording that a question is about. Its zero value is all of it, and any other needs an
// execution trace.
type Selection struct {
	Window trace.Window
	Filter filter.Names
}

func (s Selection) needsTrace() bool { return s != Selection{} }

func (s Selection) hasWindow() bool { return s.Window != trace.Window{} }

// Open opens any input that recording.Open does. The caller must close the session.
func Open(name string, stdin io.Reader, line *progress.Line) (*Session, error) {
	in, err := recording.Open(name, stdin)
	if err != nil {
		return nil, err
	}
	return New(name, in, line), nil
}

// OpenEach opens an input piece by piece, as recording.OpenEach does. The caller must close each session.
func OpenEach(name string, stdin io.Reader, line *progress.Line) iter.Seq2[*Session, error] {
	return func(yield func(*Session, error) bool) {
		for in, err := range recording.OpenEach(name, stdin) {
			var s *Session
			if err == nil {
				s = New(name, in, line)
			}
			if !yield(s, err) {
				return
			}
		}
	}
}

// New takes over an input that is open already.
func New(name string, in *recording.Input, line *progress.Line) *Session {
	s := &Session{Name: name, input: in, progress: line}
	for _, opened := range in.Recordings {
		r := &Recording{Recording: opened, session: s, compiler: compiler.New(compiler.Asked, line)}
		r.compiler.Source.Built = r.Built()
		s.Recordings = append(s.Recordings, r)
	}
	return s
}

// Close releases the input's files. They were only read, so nothing can be lost.
func (s *Session) Close() { _ = s.input.Close() }

// OpenAll opens several inputs, or none of them.
func OpenAll(names []string, stdin io.Reader, line *progress.Line) (Sessions, error) {
	var all Sessions
	for _, name := range names {
		s, err := Open(name, stdin, line)
		if err != nil {
			all.Close()
			return nil, err
		}
		all = append(all, s)
	}
	return all, nil
}

// Sessions are several opened inputs.
type Sessions []*Session

// Close closes each.
func (all Sessions) Close() {
	for _, s := range all {
		s.Close()
	}
}

// Recordings lists those of every input, in order.
func (all Sessions) Recordings() (recordings []*Recording) {
	for _, s := range all {
		recordings = append(recordings, s.Recordings...)
	}
	return recordings
}

// commandName is how a command line names the recording. One of a folder has a path of its own, and one of a zip not.
func (r *Recording) commandName() string {
	if _, err := os.Stat(r.Name); err == nil {
		return plaintext.ShellPath(r.Name)
	}
	return plaintext.ShellPath(r.session.Name)
}

// each asks every recording, and gathers the warnings. One that fails is a warning, as long as another answers.
func (s *Session) each(ask func(*Recording) ([]string, error)) (warnings []string, err error) {
	many := len(s.Recordings) > 1
	var failures []error
	for _, r := range s.Recordings {
		found, err := ask(r)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", r.Name, err))
			if many && !IsNoMatch(err) {
				found = append(slices.Clip(found), "left out: "+plaintext.Cause(err))
			}
		}
		for _, warning := range found {
			if many {
				warning = r.Name + ": " + warning
			}
			warnings = append(warnings, warning)
		}
	}
	if len(failures) == len(s.Recordings) {
		return warnings, failures[0]
	}
	return warnings, nil
}

// IsNoMatch reports whether a question failed only because nothing has the name or id that it selects.
func IsNoMatch(err error) bool {
	_, ok := errors.AsType[*filter.NoMatchError](err)
	return ok
}
