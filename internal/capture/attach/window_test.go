package attach

import (
	"context"
	"crypto/sha256"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"

	"github.com/goscope/goscope/internal/analysis/groups"
	"github.com/goscope/goscope/internal/analysis/profiles"
	"github.com/goscope/goscope/internal/testenv"

	_ "net/http/pprof"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/stack"
)

// serve puts a middleware before net/http/pprof. It answers by itself if it returns true.
func serve(t *testing.T, middleware func(http.ResponseWriter, *http.Request) bool) *httptest.Server {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if middleware == nil || !middleware(w, r) {
			http.DefaultServeMux.ServeHTTP(w, r)
		}
	}))
	server.Start()
	t.Cleanup(server.Close)
	return server
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func recorded(ctx context.Context, t *testing.T, opts Options) *recording.Recording {
	in := must(recording.Open(must(Record(ctx, opts)), nil))
	t.Cleanup(func() { _ = in.Close() })
	return in.Recordings[0]
}

func profileOf(t *testing.T, r *recording.Recording, kind recording.FileKind, as profile.Type) *profile.Profile {
	file := must(r.Profile(kind))
	if file == nil {
		t.Fatalf("there is no %s profile: %v", kind, r.Warnings)
	}
	return must(file.Profile(as, ""))
}

func under(p *profile.Profile, function string) (total int64) {
	for _, s := range p.Samples {
		if slices.ContainsFunc(s.Stack, func(f stack.Frame) bool { return strings.Contains(f.Func, function) }) {
			total += s.Value
		}
	}
	return total
}

//go:noinline
func burn(ctx context.Context) {
	for ctx.Err() == nil {
		_ = sha256.Sum256(nil)
	}
}

func TestInterruptKeepsTheSamples(t *testing.T) {
	testenv.Full(t, "slow")
	direct := serve(t, nil)
	secure := httptest.NewUnstartedServer(http.DefaultServeMux)
	secure.EnableHTTP2 = true
	secure.StartTLS()
	defer secure.Close()
	proxy := httptest.NewServer(httputil.NewSingleHostReverseProxy(must(url.Parse(direct.URL))))
	defer proxy.Close()
	for name, server := range map[string]*httptest.Server{"direct": direct, "HTTP/2": secure, "proxy": proxy} {
		t.Run(name, func(t *testing.T) {
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			opts := options(t, server.URL, recording.KindCPU, recording.KindTrace)
			opts.Duration, opts.TLS = time.Hour, server.Client().Transport.(*http.Transport).TLSClientConfig
			opts.Started = func() {
				go burn(ctx)
				time.AfterFunc(piece+piece/4, interrupt)
			}
			r := recorded(ctx, t, opts)
			if p := profileOf(t, r, recording.KindCPU, profile.CPU); under(p, ".burn") == 0 || p.Duration <= piece {
				t.Errorf("the profile has %d ns of the work, over %v", under(p, ".burn"), p.Duration)
			}
			if server == direct && !r.Manifest.TraceFlushed {
				t.Errorf("the trace is not whole: %v", r.Warnings)
			}
		})
	}
}

func TestShortTraceDoesNotShortenTheWindow(t *testing.T) {
	server := serve(t, func(_ http.ResponseWriter, r *http.Request) bool {
		r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "seconds=2", "seconds=0.1", 1)
		return false
	})
	opts := options(t, server.URL, recording.KindTrace)
	opts.Duration = 2 * time.Second
	if m := recorded(t.Context(), t, opts).Manifest; m.End.Sub(m.Start) < opts.Duration {
		t.Errorf("the window is %v", m.End.Sub(m.Start))
	}
}

var sink []byte

const block = 32 << 20 // so large that it is sampled for certain

//go:noinline
func allocateBefore() { sink = make([]byte, block) }

//go:noinline
func allocateWithin() { sink = make([]byte, block) }

func TestProfilesAreOfTheProgramInTheWindow(t *testing.T) {
	runtime.SetBlockProfileRate(1)
	defer runtime.SetBlockProfileRate(0)
	opts := options(t, serve(t, nil).URL, recording.Profilers...)
	opts.Duration, opts.GC, opts.Started = 2*time.Second, true, allocateWithin
	allocateBefore()
	r := recorded(t.Context(), t, opts)

	allocs := profileOf(t, r, recording.KindHeap, profile.Allocs)
	before, within := under(allocs, "allocateBefore"), under(allocs, "allocateWithin")
	if before != 0 || within != block {
		t.Errorf("%d bytes from before the window, and %d from within", before, within)
	}
	file := must(r.OpenTrace())
	defer file.Close()
	summary := must(analysis.Summarize(t.Context(), file, analysis.Options{Top: 1}))
	for name, p := range map[string]*profile.Profile{
		"allocs": allocs,
		"block":  profileOf(t, r, recording.KindBlock, profile.Block),
		"path":   summary.Path.Profile(),
		"wall":   must(analysis.Profile(t.Context(), file, nil, profiles.Options{Type: profile.Wall})),
	} {
		own := under(p, "net/http/pprof.") + under(p, "profileWriter")
		if name == "path" || name == "wall" { // only a trace shows that the server has such requests
			own += under(p, "backgroundRead")
		}
		if own != 0 {
			t.Errorf("%s has %d of the profilers' own", name, own)
		}
	}
	isSleeper := func(g groups.Group) bool { return g.Name == "net/http/pprof.Profile" && g.Runtime }
	if !slices.ContainsFunc(summary.Groups, isSleeper) {
		t.Error("the connection that served the CPU profile counts as the program's")
	}
}

func TestEndlessAnswersTakeNoMemory(t *testing.T) {
	zeros := make([]byte, 1<<20)
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) bool {
		for err := error(nil); err == nil; {
			_, err = w.Write(zeros)
		}
		return true
	})
	opts := options(t, server.URL, recording.KindHeap, recording.KindMetrics)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := Record(t.Context(), opts)
	runtime.ReadMemStats(&after)
	if err == nil || !strings.Contains(err.Error(), "larger than the limit of 128 MiB") {
		t.Errorf("got %v", err)
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > profile.MaxBytes/4 {
		t.Errorf("it allocated %d bytes", allocated)
	}
}

func TestTricklingAnswersCostOnlyThemselves(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasSuffix(r.URL.Path, "/heap") && !strings.HasSuffix(r.URL.Path, "/profile") {
			return false
		}
		for ; r.Context().Err() == nil; time.Sleep(10 * time.Millisecond) {
			_, _ = io.WriteString(w, "\x00")
			_ = http.NewResponseController(w).Flush()
		}
		return true
	})
	opts := options(t, server.URL, recording.KindHeap, recording.KindCPU, recording.KindGoroutine)
	opts.Timeout, opts.Dump = 6*time.Second, true
	r := recorded(t.Context(), t, opts)
	want := []string{"cpu, heap: the server took more than its share of the 6s of -timeout"}
	if !slices.Equal(r.Warnings, want) || must(r.Dump()) == nil {
		t.Errorf("the warnings are %q", r.Warnings)
	}
}
