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
	"wait for an HTTP response":   RoundTrip,
	"wait for a response's body":  RoundTrip,
	"wait for an RPC's reply":     RoundTrip,
	"wait for a name server":      RoundTrip,
	"connect":                     RoundTrip | Connects,
	"connect for an HTTP request": RoundTrip | Connects,
	"shake hands":                 Handshake,

	"wait for a client":         AwaitsRequest,
	"wait for a request":        AwaitsRequest,
	"wait for a request's body": AwaitsRequest,

	"wait for a pooled connection":       AwaitsPool,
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

	"grow a slice": GrowsSlice,
	"join strings": JoinsStrings,
	"reflect":      Reflects,
	"allocate":     Allocates,
}

// computing is what CPU samples must show. The rest must be seen where a goroutine blocks or makes a system call.
const computing = SetUp&^Handshake | GrowsSlice | JoinsStrings | Reflects | Allocates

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
		if got == want && sampled == want.Has(computing) {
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
