//go:build linux || darwin

package stack

import (
	"bytes"
	"context"
	"maps"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/exp/trace"

	"github.com/goscope/goscope/internal/testenv"
)

// scenes has what each scene of testdata/libraries does. A new row of the table needs one that reaches it.
var scenes = map[string]Meaning{
	"wait for an HTTP response":   RoundTrip | AwaitsAnswer | HTTP,
	"wait for a response's body":  RoundTrip,
	"wait for an RPC's reply":     RoundTrip | AwaitsAnswer,
	"wait for a name server":      RoundTrip,
	"connect":                     RoundTrip | Connects,
	"connect for an HTTP request": RoundTrip | Connects,
	"shake hands":                 Handshake,
	"log in with pgx":             Connects | SQL,
	"log in with any driver":      Connects | SQL | AwaitsPool,
	"log in with go-redis":        Connects | Redis,
	"log in with redigo":          Connects | Redis,

	"wait for a gRPC reply":                 RoundTrip | AwaitsAnswer | GRPC,
	"wait for a gRPC stream's next message": RoundTrip | GRPC,
	"query with database/sql":               SQL,
	"query with pgx":                        SQL,
	"ask with go-redis":                     Redis,
	"ask with redigo":                       Redis,

	"wait for a client":         AwaitsRequest,
	"wait for a request":        AwaitsRequest,
	"wait for a request's body": AwaitsRequest,

	"wait for a pooled connection":       AwaitsPool | SQL,
	"wait for pgxpool":                   AwaitsPool | SQL,
	"wait for go-redis's pool":           AwaitsPool | Redis,
	"wait for redigo's pool":             AwaitsPool | Redis,
	"wait for the Transport's pool":      RoundTrip | AwaitsAnswer | HTTP | Connects,
	"wait for an errgroup's limit":       AwaitsPool,
	"share a result":                     SharesResult,
	"wait for a semaphore":               AwaitsPool,
	"keep to a rate":                     Paces,
	"keep to a rate with Uber's limiter": Paces,

	"sync a file":             SyncsDisk,
	"sync a file's data":      SyncsDisk,
	"sync a mapping":          SyncsDisk,
	"use a file at an offset": UsesFile,
	"replace a file":          UsesFile,

	"compile a regexp":            CompilesRegexp,
	"parse a template":            CompilesTemplate,
	"escape an HTML template":     CompilesTemplate,
	"make a compressor":           MakesCompressor,
	"make klauspost's compressor": MakesCompressor,
	"load a time zone":            LoadsTimeZone,

	"compress":                Compresses,
	"compress with klauspost": Compresses,
	"hash with PBKDF2":        HashesPassword,
	"hash with Argon2":        HashesPassword,
	"hash with bcrypt":        HashesPassword,
	"hash with scrypt":        HashesPassword,

	"grow a slice": GrowsSlice,
	"join strings": JoinsStrings,
	"reflect":      Reflects,
	"allocate":     Allocates,
}

// settings has what limits the pool that a scene waits for.
var settings = map[string]string{
	"wait for a pooled connection":  "DB.SetMaxOpenConns",
	"log in with any driver":        "DB.SetMaxOpenConns",
	"wait for pgxpool":              "pgxpool's MaxConns (pool_max_conns)",
	"wait for go-redis's pool":      "go-redis's PoolSize",
	"wait for redigo's pool":        "redigo's Pool.MaxActive",
	"wait for the Transport's pool": "the Transport's MaxConnsPerHost",
	"wait for an errgroup's limit":  "the errgroup's SetLimit",
	"wait for a semaphore":          "the semaphore's size",
}

var callKinds = map[Meaning]string{0: "other", SQL: "sql", Redis: "redis", HTTP: "http", GRPC: "grpc"}

// computing is what CPU samples must show. The rest must be seen where a goroutine blocks or makes a system call.
const computing = SetUp&^Handshake | Compresses | HashesPassword | GrowsSlice | JoinsStrings | Reflects | Allocates

// A row counts as seen only in a stack that the table reads as exactly what its scene does. So a row fails if its
// name is wrong or its meaning is, or if another row misreads the same stack.
func TestEveryRowIsSeenInItsLibrary(t *testing.T) {
	testenv.Full(t, "other libraries' modules")
	unseen, unread := maps.Clone(meanings), maps.Clone(scenes)
	if runtime.GOOS != "linux" {
		delete(unread, "sync a file's data")
		maps.DeleteFunc(unseen, func(name string, _ Meaning) bool { return strings.HasSuffix(name, ".Fdatasync") })
	}
	play(t, slices.Sorted(maps.Keys(unread)), func(scene string, s Stack, sampled bool) (more bool) {
		want, got := scenes[scene], s.Meaning()
		if want != Allocates {
			got &^= Allocates // anything may allocate
		}
		if got == want && sampled == want.Has(computing) && s.PoolSetting() == settings[scene] &&
			s.CallKind() == callKinds[want&(SQL|Redis|HTTP|GRPC)] {
			delete(unread, scene)
			for _, f := range s {
				if want.Has(f.Meaning()) {
					delete(unseen, f.Func)
					delete(unseen, Package(f.Func))
				}
			}
		}
		return len(unseen)+len(unread) > 0
	})
	for name := range unseen {
		t.Errorf("no scene shows %s doing what its row says", name)
	}
	for _, pool := range pools {
		if !slices.Contains(slices.Collect(maps.Values(settings)), pool.setting) {
			t.Errorf("no scene waits at %s", pool.waits)
		}
	}
	for scene := range unread {
		t.Errorf("the table reads no stack of the scene %q as what it does", scene)
	}
}

// play passes on the stacks of the scenes' goroutines, and of those that they start, for as long as more are wanted.
func play(t *testing.T, names []string, see func(scene string, s Stack, sampled bool) (more bool)) {
	dir, source := t.TempDir(), filepath.Join("testdata", "libraries")
	copyFolder(t, dir, source)
	goCommand(t, dir, nil, "build", "-o", "libraries", ".")

	// Only a failure takes this long.
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, filepath.Join(dir, "libraries"), names...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	stdout, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())

	sceneOf := map[trace.GoID]string{}
	reader, err := trace.NewReader(stdout)
	for more := true; more && err == nil; {
		var event trace.Event
		event, err = reader.ReadEvent()
		if err != nil {
			break
		}
		scene := sceneOf[event.Goroutine()]
		switch kind := event.Kind(); {
		case kind == trace.EventLog:
			sceneOf[event.Goroutine()] = event.Log().Message
		case scene == "":
		case kind == trace.EventStackSample:
			more = see(scene, stackOf(event), true)
		case kind == trace.EventStateTransition && event.StateTransition().Resource.Kind == trace.ResourceGoroutine:
			change := event.StateTransition()
			if from, to := change.Goroutine(); from == trace.GoNotExist {
				sceneOf[change.Resource.Goroutine()] = scene
			} else if to == trace.GoWaiting || to == trace.GoSyscall {
				more = see(scene, stackOf(event), false)
			}
		}
	}
	cancel()
	if ended := cmd.Wait(); err != nil {
		t.Errorf("the trace ended (%v) with the program (%v)\n%s", err, ended, &stderr)
	}
}

func stackOf(event trace.Event) (s Stack) {
	for f := range event.Stack().Frames() {
		s = append(s, Frame{Func: f.Func, File: f.File, Line: int64(f.Line)})
	}
	return s
}
