package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/goscope/goscope/internal/testenv"
	"github.com/goscope/goscope/internal/verdict"
)

var hangIDs = []verdict.ID{verdict.Deadlock, verdict.PileUp, verdict.HungTest}

func buildHangs(t *testing.T, toolchain string, args ...string) (binary string) {
	binary = filepath.Join(t.TempDir(), "hangs")
	cmd := exec.Command("go", append(args, "-o", binary, ".")...)
	cmd.Dir = testenv.Root("internal", "cli", "testdata", "hangs")
	cmd.Env = append(os.Environ(), "GOTOOLCHAIN="+toolchain)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return binary
}

// The forms of a scene's state. An aged dump is the dump with the minutes that the test does not wait for.
const (
	timed   = "aged trace"
	exact   = timed + " dump"
	inEvery = exact + " counted pprof"
)

// hangScenes has the forms that must show each hang. The others may show nothing, and none may show anything else.
var hangScenes = []struct{ scene, forms, culprits string }{
	{"order", inEvery, "(*store).put (*index).read"},
	{"order-beside-work", inEvery, "(*store).put (*index).read"},
	{"order-in-one-struct", exact, "(*server).reload (*server).accept"},
	{"order-of-one-type", exact, "(*account).pay"},
	{"order-of-globals", exact, "reloadConfig addRoute"},
	{"relock-in-callback", exact, "(*store).each"},
	{"relock-in-string", inEvery, "(*store).audit (*store).String"},
	{"relock-once", inEvery, "setUp"},
	{"read-twice", timed, "(*index).read"},
	{"read-then-write", exact, "(*index).read"},
	{"write-then-read", exact, "(*index).rebuild"},
	{"send", inEvery, "(*store).publish"},
	{"send-under-read-lock", inEvery, "(*index).broadcast"},
	{"send-under-wrapped-lock", inEvery, "(*mailbox).deliver"},
	{"wait", inEvery, "(*store).stop"},
	{"receive", timed, "(*store).flush"},
	{"never-unlocked", timed, "(*store).get (*store).getTwo"},
	{"pool-transaction", inEvery, "placeOrder"},
	{"pool-rows", inEvery, "listOrders"},
	{"pool-rows-without-context", timed, "listOrders"},
	{"pool-errgroup", inEvery, "crawl"},
	{"pile-of-senders", inEvery, "answer"},
	{"pile-of-receivers", "aged dump", "call"},
	{"pile-in-select", "aged dump", "watch"},
	{scene: "idle-workers"}, {scene: "idle-connections"},
	{scene: "busy-sleeping"}, {scene: "busy-on-a-timer"}, {scene: "busy-with-slow-receiver"}, {scene: "busy-readers"},
	{scene: "busy-pool"}, {scene: "busy-semaphore"},
}

var blockedHeader = regexp.MustCompile(`\[((sync|chan|select)[^\]]*)\]:`)

func TestHangsOfRealPrograms(t *testing.T) {
	testenv.Full(t, "slow")
	for _, toolchain := range testenv.Toolchains() {
		binary, dirs := buildHangs(t, toolchain, "build", "-trimpath"), map[string]string{}
		var playing errgroup.Group
		for _, s := range hangScenes {
			dirs[s.scene] = t.TempDir()
			playing.Go(exec.Command(binary, s.scene, dirs[s.scene]).Run)
		}
		mustSucceed(t, playing.Wait())
		for _, s := range hangScenes {
			dump := testenv.ReadFile(t, filepath.Join(dirs[s.scene], "dump"))
			if !strings.HasPrefix(s.scene, "busy") {
				dump = blockedHeader.ReplaceAll(dump, []byte("[$1, 9 minutes]:"))
			}
			mustSucceed(t, os.WriteFile(filepath.Join(dirs[s.scene], "aged"), dump, 0o600))
			for form := range strings.FieldsSeq(inEvery) {
				found := hangsIn(t, filepath.Join(dirs[s.scene], form))
				if len(found) == 0 && !slices.Contains(strings.Fields(s.forms), form) {
					continue
				}
				if len(found) != 1 || strings.HasPrefix(s.scene, "pile") != (found[0].ID == verdict.PileUp) ||
					!slices.Contains(strings.Fields(s.culprits), strings.TrimPrefix(found[0].Culprit.Func, "main.")) {
					t.Errorf("%s, %s, %s: %+v", toolchain, s.scene, form, found)
				}
			}
		}
	}
}

func hangsIn(t *testing.T, input string) []verdict.Finding {
	return slices.DeleteFunc(reportOf(t, input).Findings, func(f verdict.Finding) bool {
		return !slices.Contains(hangIDs, f.ID)
	})
}

func TestTheSourceNamesTheHolder(t *testing.T) {
	testenv.Full(t, "slow")
	binary, dir := buildHangs(t, "local", "build"), t.TempDir()
	mustSucceed(t, exec.Command(binary, "relock-in-string", dir).Run())
	found := hangsIn(t, filepath.Join(dir, "dump"))
	if len(found) != 1 || found[0].Culprit.Func != "main.(*store).audit" || found[0].Waits[0].InferredFrom != "source" {
		t.Errorf("got %+v", found)
	}
}

func TestRealTestsThatTimeOut(t *testing.T) {
	testenv.Full(t, "slow")
	for _, toolchain := range testenv.Toolchains() {
		binary := buildHangs(t, toolchain, "test", "-c", "-trimpath")
		for run, want := range map[string]string{
			"Turn|Subtests": `TestSubtests/no_reply has not ended: it waits to receive .*\.call .* 2 other tests`,
			"Turn|Parallel": `TestParallel/stuck has not ended: it waits to send .*\.answer `,
			"Cleanup":       `TestCleanup has not ended: it waits for a WaitGroup .*\.stop `,
			"Relock":        `TestRelock has not ended: it waits for a lock .* deadlock .*takes? it again`,
			"Slow|Subtests": `Test(Subtests/no_reply has not ended.* the tests before it took most|Slow has not)`,
		} {
			t.Run(run, func(t *testing.T) {
				t.Parallel()
				log := filepath.Join(t.TempDir(), "log")
				out, _ := exec.Command(binary, "-test.timeout=2s", "-test.run", run).CombinedOutput() // it must fail
				mustSucceed(t, os.WriteFile(log, out, 0o600))
				got := ""
				for _, f := range hangsIn(t, log) {
					got += " " + string(f.ID) + " " + f.Summary
				}
				if !regexp.MustCompile(`^ hung-test The tests timed out after 2s\. ` + want).MatchString(got) {
					t.Errorf("got%s\n%s", got, out)
				}
			})
		}
	}
}
