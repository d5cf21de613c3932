//go:build linux || darwin

package capture_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/analysis/digest"
	"github.com/goscope/goscope/internal/format/holders"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/testenv"
)

func (s *invocation) memory() (report struct{ Memory digest.Memory }) {
	s.t.Helper()
	check(s.t, json.Unmarshal([]byte(s.ask("report", "-json", "-top", "100")), &report))
	if report.Memory.Snapshot == nil {
		s.t.Fatalf("there is no snapshot:\n%s", s.stderr)
	}
	return report
}

// ask runs another command on the recording.
func (s *invocation) ask(args ...string) string {
	s.t.Helper()
	return setting{}.startExactly(s.t, append(args, s.dir)...).wait(0).stdout
}

func (s *invocation) hasSnapshot() bool {
	_, err := os.Stat(filepath.Join(s.dir, recording.HoldersFile))
	return err == nil
}

func near(t *testing.T, what string, got, want int64) {
	t.Helper()
	if math.Abs(float64(got-want)) > 0.03*float64(want) {
		t.Errorf("%s is %d, want about %d", what, got, want)
	}
}

type shape struct {
	name, path string
	bytes      int64
}

func shapesIn(t *testing.T, output string) (shapes []shape) {
	for line := range strings.Lines(output) {
		var s shape
		_, err := fmt.Sscan(line, &s.name, &s.path, &s.bytes)
		check(t, err)
		shapes = append(shapes, s)
	}
	return shapes
}

func holderAt(all []holders.Holder, path string) holders.Holder {
	if i := slices.IndexFunc(all, func(h holders.Holder) bool { return h.Path == path }); i >= 0 {
		return all[i]
	}
	return holders.Holder{}
}

// checkShapes compares each holder with what the runtime says that filling it added to the heap.
func checkShapes(t *testing.T, s setting, flags ...string) *invocation {
	run := s.start(t, "run", append(flags, "./shapes")...).wait(0)
	m, shapes := run.memory().Memory, shapesIn(t, run.stdout)
	equal(t, "the number of shapes", len(shapes), 35)
	for _, shape := range shapes {
		h := holderAt(m.Holders, shape.path)
		near(t, shape.name+": "+shape.path, h.Bytes, shape.bytes)
		equal(t, shape.name+" keeping large arrays by short slices", h.KeepsArrays(), shape.name == "substrings")
	}
	near(t, "the snapshot", m.Snapshot.Bytes, m.Snapshot.LastLive)
	near(t, "the memory in use", m.InUse.Bytes, m.Snapshot.Bytes)
	return run
}

func TestHoldersOfEveryShape(t *testing.T) {
	t.Parallel()
	eachRelease(t, func(t *testing.T, s setting) {
		run := checkShapes(t, s, "-mem-rate", "32768")
		all := run.memory().Memory.Holders
		generic := holderAt(all, "main.generic.entries")
		equal(t, "the type", generic.Type, "map[string]*main.record")
		equal(t, "who allocated", generic.AllocatedBy.Func, "main.newRecord")
		equal(t, "the calls", holderAt(all, "main.waits.r.body").Calls, 40)
		equal(t, "what the substrings use", holderAt(all, "main.words").Short.UsedBytes, 4000*6)

		check(t, filepath.WalkDir(run.dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && bytes.Contains(testenv.ReadFile(t, path), []byte("secret")) {
				t.Errorf("%s has the program's data", path)
			}
			return err
		}))
	})
}

func TestHoldersInOtherBuilds(t *testing.T) {
	testenv.Full(t, "slow")
	t.Parallel()
	for _, flag := range []string{"-buildmode=pie", "-ldflags=-linkmode=external", "-gcflags=-N -l", "-race"} {
		t.Run(flag, func(t *testing.T) { checkShapes(t, withCgo(t), flag) })
	}
	t.Run("DWARF 4", func(t *testing.T) { checkShapes(t, setting{env: []string{"GOEXPERIMENT=nodwarf5"}}) })
}

func TestHoldersWithoutDebugInformation(t *testing.T) {
	t.Parallel()
	for flag, global := range map[string]string{"-w": "main.generic", "-s": holders.Unnamed} {
		run := setting{}.start(t, "run", "-ldflags="+flag, "-profilers", "holders", "./shapes", "generic", "slice").
			wait(0)
		all, shapes := run.memory().Memory.Holders, shapesIn(t, run.stdout)
		near(t, global, holderAt(all, global).Bytes, shapes[0].bytes)
		near(t, "the function", holderAt(all, "main.appends").Bytes, shapes[1].bytes)
		contains(t, run.ask("report", "-show", "memory"), "no debug information")
	}
}

func TestHoldersThatOnlyMainHas(t *testing.T) {
	testenv.Full(t, "slow")
	t.Parallel()
	eachRelease(t, func(t *testing.T, s setting) {
		want := func(t *testing.T, run *invocation, cause holders.Cause) {
			m := run.memory().Memory
			equal(t, "the cause", m.Snapshot.Cause, cause)
			equal(t, "the holder", m.Holders[0].Path, "main.main.shop.sessions")
			near(t, "its size", m.Holders[0].Bytes, 3000*16<<10)
			near(t, "the memory in use", m.InUse.Bytes, 3000*16<<10)
			run.whole()
		}
		for _, c := range []struct {
			ending  string
			signal  syscall.Signal
			toGroup bool
			status  int
		}{
			{"graceful", syscall.SIGTERM, false, 0}, {"graceful", syscall.SIGINT, true, 0},
			{"killed", syscall.SIGINT, true, 130},
		} {
			t.Run(c.ending+" "+c.signal.String(), func(t *testing.T) {
				run := s.start(t, "run", "./store", c.ending)
				run.awaitReady()
				time.Sleep(100 * time.Millisecond) // for main to begin serving
				run.signal(c.signal, c.toGroup)
				want(t, run.wait(c.status), holders.AtSignal)
			})
		}
		t.Run("captured", func(t *testing.T) {
			m := s.start(t, "run", "-duration", "2s", "./store", "captured").wait(0).memory().Memory
			equal(t, "the holder", m.Holders[0].Path, "main.main.carts")
		})
		t.Run("in a branch", func(t *testing.T) {
			m := s.start(t, "run", "-duration", "2s", "./store", "branch").wait(0).memory().Memory
			equal(t, "the holder", m.Holders[0].Path, "main.main.outlet.sessions")
		})
		t.Run("duration", func(t *testing.T) {
			want(t, s.start(t, "run", "-duration", "2s", "./store", "graceful").wait(0), holders.AtDuration)
		})
	})
}

func TestWhenHoldersAreFound(t *testing.T) {
	testenv.Full(t, "slow")
	t.Parallel()
	for flags, want := range map[string]bool{
		"./shapes tree": false, "-profilers all,holders ./shapes tree": true, "-holders-at 1GB ./shapes tree": true,
		"-profilers no-holders ./shapes": false, "-profilers heap ./shapes": false,
		"-profilers no-trace ./shapes": true,
	} {
		equal(t, flags, setting{}.start(t, "run", strings.Fields(flags)...).wait(0).hasSnapshot(), want)
	}
	late := setting{}.start(t, "run", "-profilers", "all,holders", "./peak", "return").wait(0)
	contains(t, late.ask("report", "-show", "memory"), "-holders-at ", "at the last GC cycle")

	tests := setting{}.start(t, "test", "./peak").wait(0)
	equal(t, "the tests' holder", tests.memory().Memory.Holders[0].Path, "example.com/subject/peak.fixtures")
}

func TestHoldersAtASize(t *testing.T) {
	t.Parallel()
	eachRelease(t, func(t *testing.T, s setting) {
		killed := s.start(t, "run", "-holders-at", "60MB", "./peak", "kill").wait(137)
		equal(t, "the holder in a killed job", killed.memory().Memory.Holders[0].Path, "main.work.rows")

		run := s.start(t, "run", "-holders-at", "60MB", "./peak", "return").wait(0)
		m := run.memory().Memory
		if m.Snapshot.Cause != holders.AtSize || m.Snapshot.AtEnd || m.Holders[0].Bytes < 30e6 {
			t.Errorf("got %+v and %+v", m.Snapshot, m.Holders[0])
		}
		// The program's own clock has the pause in it, and those of the recording do not.
		var slept time.Duration
		_, err := fmt.Sscan(run.stdout, &slept)
		check(t, err)
		var report struct {
			Tasks []struct {
				Total time.Duration `json:"total_ns"`
			}
		}
		check(t, json.Unmarshal([]byte(run.ask("report", "-json")), &report))
		if recorded := report.Tasks[0].Total; recorded > slept-m.Snapshot.Pause || m.Snapshot.Pause <= 0 {
			t.Errorf("a task of %v with a pause of %v in it is recorded as %v", slept, m.Snapshot.Pause, recorded)
		}
		if text := run.ask("report", "-show", "gc"); strings.Contains(text, "heap dump") {
			t.Errorf("the pause is listed:\n%s", text)
		}
		run.whole()
	})
}

func TestHoldersInOtherCommands(t *testing.T) {
	t.Parallel()
	before := setting{}.start(t, "run", "-profilers", "heap,holders", "./shapes", "tree").wait(0)
	after := setting{}.start(t, "run", "-profilers", "heap,holders", "./shapes", "tree", "closure").wait(0)
	contains(t, after.ask("diff", before.dir), "Memory by holder", "main.handler.seen.body")

	file := &invocation{t: t, dir: filepath.Join(t.TempDir(), "retained.pprof")}
	after.ask("profile", "-type", "retained", "-o", file.dir)
	contains(t, file.ask("profile"), "Held", "main.index.root.value.body")

	zip := &invocation{t: t, dir: filepath.Join(t.TempDir(), "shared.zip")}
	after.ask("export", "-format", "zip", "-anonymize", "-o", zip.dir)
	plain, hidden := after.memory().Memory.Holders[0], zip.memory().Memory.Holders[0]
	equal(t, "the anonymized holder's size", hidden.Bytes, plain.Bytes)
	equal(t, "the names in its path", strings.Count(hidden.Path, "."), strings.Count(plain.Path, "."))
	shown := zip.ask("profile", "-type", "retained", "-top", "1000") + fmt.Sprint(zip.memory().Memory.Holders)
	for _, name := range []string{"handler", "seen", "body", "record", "Record", "globals.go"} {
		if strings.Contains(shown, name) {
			t.Errorf("%q is in the anonymized holders:\n%s", name, shown)
		}
	}
}
