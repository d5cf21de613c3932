// Package attach records a live server through net/http/pprof.
package attach

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/uniq"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/metrics"
	"github.com/goscope/goscope/internal/format/recording"
)

// Target says where a server is, and how to talk to it.
type Target struct {
	Places  []*url.URL // from ParseURL
	Header  http.Header
	TLS     *tls.Config
	Timeout time.Duration // for all that is not the window
}

// Options say what to fetch from where.
type Options struct {
	Target
	Dir       string        // "" for a new folder under recording.DefaultRoot
	Duration  time.Duration // in whole seconds, as the CPU profile is
	MaxBytes  int64         // of the trace
	Profilers []recording.FileKind
	// Dump adds the full goroutine dump, and GC a forced cycle before the first and last heap profile.
	Dump, GC bool

	// Started, if set, is called when the window opens.
	Started func()
}

// session is one recording under way.
type session struct {
	Options
	server *server
	dir    string
	files  *recording.Writer
	// These two are set before the window opens.
	canStop      bool
	firstReading *metrics.Reading // nil if there will be none

	// decoding lets one large answer at a time into memory.
	decoding sync.Mutex

	mu       sync.Mutex
	manifest recording.Manifest
	failures map[recording.FileKind]error
}

// Record makes a recording and returns its folder. Ending ctx closes the window
// early. What fails is a warning in the manifest, unless everything does.
func Record(ctx context.Context, opts Options) (dir string, err error) {
	s := &session{Options: opts, failures: map[recording.FileKind]error{}}
	deadline := time.Now().Add(opts.Duration + opts.Timeout)
	s.server, err = locate(ctx, opts.Target)
	if err != nil {
		return "", err
	}
	defer s.server.pooled.CloseIdleConnections()
	// An interrupt ends the window, and not the requests that close it.
	lasting, cancel := context.WithDeadlineCause(context.WithoutCancel(ctx), deadline, s.server.tooSlow)
	defer cancel()
	lasting, release := outlasting(lasting, ctx, opts.Timeout, s.server.tooSlow)
	defer release()
	s.manifest = recording.Manifest{Format: recording.Format, Producer: recording.ByAttach, URL: public(s.server.base)}
	s.step(lasting, opts.Duration, func(ctx context.Context) {
		s.manifest.Service = cmp.Or(s.server.program(ctx), s.server.base.Host)
	})
	folder, err := recording.NewFolder(opts.Dir, s.manifest.Service)
	if err != nil {
		return "", err
	}
	defer folder.RemoveIfEmpty()
	s.dir, s.files, s.manifest.Start = folder.Path, recording.NewWriter(folder.Path), time.Now()
	if err := recording.WriteManifest(s.dir, &s.manifest); err != nil {
		recording.Discard(s.dir)
		return "", err
	}
	s.record(lasting, ctx)
	s.manifest.Files, err = s.files.Close()
	if len(s.manifest.Files) == 0 {
		recording.Discard(s.dir)
		return "", fmt.Errorf("nothing could be fetched from %s%s: %s\n%s",
			s.manifest.URL, s.server.route(), strings.Join(s.failureTexts(), "; "), adviceOnAddress)
	}
	s.manifest.Warnings = append(s.failureTexts(), s.manifest.Warnings...)
	return s.dir, errors.Join(err, recording.WriteManifest(s.dir, &s.manifest))
}

const adviceOnAddress = "Check that the server mounts net/http/pprof there; give credentials with -header"

// locate picks the first place that has a profile. It fails only if there is no answer at all.
func locate(ctx context.Context, opts Target) (*server, error) {
	silent := fmt.Errorf("no answer in the %v of -timeout", opts.Timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, opts.Timeout, silent)
	defer cancel()
	var first *server
	for _, place := range opts.Places {
		s := newServer(place, opts.Header, opts.TLS, opts.Timeout)
		first = cmp.Or(first, s)
		body, err := s.probe(ctx)
		if _, answered := errors.AsType[*refusal](err); err != nil && !answered {
			advice := "Check the address, and that the server is up"
			if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
				advice = "Give its certificate authority with -ca-cert"
			}
			cause := plaintext.Clean(s.scrub(err.Error()))
			return nil, fmt.Errorf("cannot reach %s%s: %s\n%s", public(place), s.route(), cause, advice)
		}
		if err == nil && plaintext.PrefixLen(body) < len(body) {
			return s, nil
		}
	}
	return first, nil
}

func (s *session) wants(kind recording.FileKind) bool { return slices.Contains(s.Profilers, kind) }

// fail keeps the first failure of a kind, and reports whether there was one.
func (s *session) fail(kind recording.FileKind, err error) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failures[kind] = cmp.Or(s.failures[kind], err)
	return err != nil
}

func (s *session) update(change func(*recording.Manifest)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.manifest)
}

func (s *session) warn(text string) {
	s.update(func(m *recording.Manifest) { m.Warnings = append(m.Warnings, text) })
}

// failureTexts says each failure once, with all the kinds that met it.
func (s *session) failureTexts() (texts []string) {
	var causes []string
	kinds := map[string][]string{}
	for _, kind := range append(slices.Clone(recording.Profilers), recording.KindDump) {
		if err := s.failures[kind]; err != nil {
			cause := plaintext.Clean(s.server.scrub(err.Error()))
			kinds[cause] = append(kinds[cause], string(kind))
			causes = uniq.Append(causes, cause)
		}
	}
	for _, cause := range causes {
		texts = append(texts, strings.Join(kinds[cause], ", ")+": "+cause)
	}
	return texts
}

// record ends the window with the context window, and all requests with ctx.
func (s *session) record(ctx, window context.Context) {
	snapshots := s.newSeries()
	opening := each(snapshots, (*series).open)
	if s.Duration > piece && (s.wants(recording.KindCPU) || s.wants(recording.KindTrace)) {
		opening = append(opening, func(ctx context.Context) { s.canStop = s.server.canStop(ctx) })
	}
	s.step(ctx, s.Duration, opening...)
	snapshots = slices.DeleteFunc(snapshots, func(one *series) bool { return one.opening == nil })
	s.server.pooled.CloseIdleConnections() // each would be a goroutine in the trace
	// The metrics are read inside the GC cycles of the heap's snapshots, which are not the program's.
	s.step(ctx, s.Duration, s.openMetrics)
	s.manifest.Start = time.Now()
	// The start identifies the recording, so it must not change when that ends. A failure shows at the last write.
	_ = recording.WriteManifest(s.dir, &s.manifest)
	if s.Started != nil {
		s.Started()
	}
	streamed := s.watch(ctx, window, snapshots)
	end := time.Now()
	if took := end.Sub(s.manifest.Start); window.Err() != nil && took < s.Duration {
		s.warn(fmt.Sprintf("goscope was interrupted after %s of the %v asked for", units.Duration(took), s.Duration))
	}
	// What follows is best left out of the trace and the CPU profile, unless those are slow to arrive.
	select {
	case <-streamed:
	case <-time.After(min(piece, s.Timeout/4)):
	}
	s.step(ctx, 0, s.closeMetrics)
	s.step(ctx, 0, each(snapshots, (*series).close)...)
	s.step(ctx, 0, s.fetchDump)
	s.fetchLeaks(ctx)
	<-streamed
	s.manifest.End = end
}

// watch returns when the window closes. It closes the channel when the trace and the CPU profile have arrived.
func (s *session) watch(ctx, window context.Context, snapshots []*series) <-chan struct{} {
	open, closeEarly := context.WithTimeout(window, s.Duration)
	defer closeEarly()
	defer context.AfterFunc(ctx, closeEarly)()
	var streams []func(context.Context)
	for kind, fetch := range map[recording.FileKind]func(ctx, window context.Context){
		recording.KindCPU: s.fetchCPU, recording.KindTrace: s.fetchTrace,
	} {
		if s.wants(kind) {
			streams = append(streams, func(ctx context.Context) {
				// A stream is the first to learn of the server's death, which ends the window.
				fetch(ctx, window)
				if open.Err() == nil && s.server.isGone(open) {
					closeEarly()
				}
			})
		}
	}
	streamed := together(ctx, streams...)
	var polls []func(context.Context)
	if len(snapshots) > 0 {
		polls = append(polls, func(ctx context.Context) {
			poll(ctx, max(time.Second, s.Duration/5), func() bool { return addPeriodic(ctx, snapshots) })
		})
	}
	if s.firstReading != nil {
		polls = append(polls, func(ctx context.Context) {
			poll(ctx, max(250*time.Millisecond, s.Duration/200), func() bool { return s.addReading(ctx) })
		})
	}
	<-together(open, polls...)
	select {
	case <-open.Done():
	case <-streamed:
		// A server that ends them early does not shorten the window. One that has nothing is not waited for.
		if !s.files.Empty() {
			<-open.Done()
		}
	}
	return streamed
}

// poll calls step at intervals until the window closes, or step fails three times in a row.
func poll(ctx context.Context, interval time.Duration, step func() bool) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	deadline, _ := ctx.Deadline()
	for failures := 0; failures < 3; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if time.Until(deadline) < interval/2 || step() {
			failures = 0
		} else {
			failures++
		}
	}
}

// fetchDump and fetchLeaks come after the window, so that the trace does not show their pauses.
func (s *session) fetchDump(ctx context.Context) {
	if !s.Dump {
		return
	}
	if text, err := s.dump(ctx); !s.fail(recording.KindDump, err) {
		entry := recording.FileEntry{
			Name: recording.DumpFile, Kind: recording.KindDump, Aggregation: recording.Snapshot, End: time.Now(),
		}
		s.fail(recording.KindDump, s.files.Put(entry, text))
	}
}

func (s *session) fetchLeaks(ctx context.Context) {
	const leak = recording.KindLeak
	if !s.wants(leak) {
		return
	}
	file, err := s.profile(ctx, leak, ask{name: string(leak)})
	// Most toolchains have no such profile, which is only news to someone who wants nothing else.
	if (!isNotFound(err) || len(s.Profilers) == 1) && !s.fail(leak, err) {
		s.fail(leak, s.files.PutProfile(recording.ProfileFile(leak), leak, file))
	}
}
