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

	"github.com/goscope/goscope/internal/plaintext"
	"github.com/goscope/goscope/internal/recording"
)

// Options say what to fetch from where.
type Options struct {
	Places  []*url.URL // from ParseURL
	Header  http.Header
	TLS     *tls.Config
	Timeout time.Duration // for an answer, beyond the time that it is meant to take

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

	mu       sync.Mutex
	manifest recording.Manifest
	failures map[recording.FileKind]error
}

// Record makes a recording and returns its folder. Ending ctx closes the window
// early. What fails is a warning in the manifest, unless everything does.
func Record(ctx context.Context, opts Options) (dir string, err error) {
	s := &session{Options: opts, failures: map[recording.FileKind]error{}}
	if s.server, err = locate(ctx, opts); err != nil {
		return "", err
	}
	defer s.server.client.CloseIdleConnections()
	s.manifest = recording.Manifest{
		Format: recording.Format, Producer: recording.ByAttach, URL: public(s.server.base), Service: cmp.Or(s.server.program(ctx), s.server.base.Host),
	}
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
	s.record(ctx)
	if s.manifest.Files, err = s.files.Close(); len(s.manifest.Files) == 0 {
		recording.Discard(s.dir)
		return "", fmt.Errorf("nothing could be fetched from %s: %s\n%s", s.manifest.URL, strings.Join(s.failureTexts(), "; "), adviceOnAddress)
	}
	s.manifest.Warnings = append(s.failureTexts(), s.manifest.Warnings...)
	return s.dir, errors.Join(err, recording.WriteManifest(s.dir, &s.manifest))
}

const adviceOnAddress = "Check that the server mounts net/http/pprof there; give credentials with -header"

// locate picks the first place that has a profile. It fails only if there is no answer at all.
func locate(ctx context.Context, opts Options) (*server, error) {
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
			return nil, fmt.Errorf("cannot reach %s: %s\n%s", public(place), plaintext.Clean(s.scrub(err.Error())), advice)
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
			if kinds[cause] = append(kinds[cause], string(kind)); len(kinds[cause]) == 1 {
				causes = append(causes, cause)
			}
		}
	}
	for _, cause := range causes {
		texts = append(texts, strings.Join(kinds[cause], ", ")+": "+cause)
	}
	return texts
}

var errInterrupted = errors.New("goscope was interrupted before the server had sent it all")

func (s *session) record(ctx context.Context) {
	// An interrupt ends the window, and not the requests that close it.
	lasting := context.WithoutCancel(ctx)
	window, closeWindow := context.WithCancelCause(lasting)
	defer closeWindow(nil)
	defer context.AfterFunc(ctx, func() { closeWindow(errInterrupted) })()

	snapshots := s.openSnapshots(window)
	first := s.openMetrics(window)
	s.manifest.Start = time.Now()
	// The start identifies the recording, so it must not change when that ends. A failure shows at the last write.
	_ = recording.WriteManifest(s.dir, &s.manifest)
	if s.Started != nil {
		s.Started()
	}
	var streams, polls sync.WaitGroup
	polling, stopPolling := context.WithTimeout(window, s.Duration)
	defer stopPolling()
	for kind, fetch := range map[recording.FileKind]func(context.Context){recording.KindCPU: s.fetchCPU, recording.KindTrace: s.fetchTrace} {
		if s.wants(kind) {
			streams.Go(func() {
				// A stream is the first to learn of the server's death, which ends the window.
				if fetch(window); polling.Err() == nil && s.server.isGone(polling) {
					stopPolling()
				}
			})
		}
	}
	for _, series := range snapshots {
		polls.Go(func() {
			s.poll(polling, max(time.Second, s.Duration/5), func() bool { return series.addPeriodic(polling) })
		})
	}
	if first != nil {
		polls.Go(func() {
			s.poll(polling, max(250*time.Millisecond, s.Duration/200), func() bool { return s.addReading(polling) != nil })
		})
	}
	polls.Wait()
	// With nothing to poll, or a server that is gone, the streams set the end.
	if len(snapshots) == 0 && first == nil || polling.Err() == nil {
		streams.Wait()
	}
	end := time.Now()
	if first != nil {
		s.closeMetrics(lasting, first)
	}
	for _, series := range snapshots {
		polls.Go(func() { series.close(lasting) })
	}
	polls.Wait()
	streams.Wait()
	s.manifest.End = end
	s.fetchCostly(lasting)
}

// poll calls step at intervals until the window closes, or step fails three times in a row.
func (s *session) poll(ctx context.Context, interval time.Duration, step func() bool) {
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

func (s *session) fetchCPU(ctx context.Context) {
	file, err := s.server.profile(ctx, recording.KindCPU, seconds(s.Duration), s.Duration)
	if !s.fail(recording.KindCPU, withTimeoutHint(err)) {
		s.fail(recording.KindCPU, s.files.PutProfile(recording.ProfileFile(recording.KindCPU), recording.KindCPU, file))
		s.update(func(m *recording.Manifest) { m.Rates.CPUHz = file.CPUHz() })
	}
}

func (s *session) fetchTrace(ctx context.Context) {
	start := time.Now()
	size, err := s.server.trace(ctx, s.dir, s.Duration, s.MaxBytes)
	if s.fail(recording.KindTrace, withTimeoutHint(err)); size > 0 {
		s.files.List(recording.FileEntry{Name: recording.TraceFile, Kind: recording.KindTrace, Aggregation: recording.Delta, Start: start, End: time.Now(), Bytes: size})
		s.update(func(m *recording.Manifest) { m.TraceFlushed = err == nil })
	}
}

func withTimeoutHint(err error) error {
	if errors.Is(err, errDropped) {
		return fmt.Errorf("%w; if it is still up, a write timeout there or in a proxy is shorter than -duration", errDropped)
	}
	return err
}

// fetchCostly comes after the window, so that the trace does not show its pauses.
func (s *session) fetchCostly(ctx context.Context) {
	if s.Dump {
		if text, err := s.server.dump(ctx); !s.fail(recording.KindDump, err) {
			s.fail(recording.KindDump, s.files.Put(recording.FileEntry{Name: recording.DumpFile, Kind: recording.KindDump, Aggregation: recording.Snapshot, End: time.Now()}, text))
		}
	}
	const leak = recording.KindLeak
	if !s.wants(leak) {
		return
	}
	// Most toolchains have no such profile, which is only news to someone who wants nothing else.
	if file, err := s.server.profile(ctx, leak, nil, 0); (!isNotFound(err) || len(s.Profilers) == 1) && !s.fail(leak, err) {
		s.fail(leak, s.files.PutProfile(recording.ProfileFile(leak), leak, file))
	}
}
