package cli

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"flag"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/goscope/goscope/internal/format/trace/tracetest"
	"github.com/goscope/goscope/internal/testenv"
)

var update = flag.Bool("update", false, "rewrite the expected output in the scripts")

func TestScripts(t *testing.T) {
	cache := goEnv(t, "GOCACHE") // before any script changes the working directory
	testscript.Run(t, testscript.Params{
		Dir: testenv.Root("internal", "cli", "testdata", "script"), UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("AWKWARD", awkwardDir)
			env.Setenv("FIXTURES", testenv.Root("internal", "cli", "testdata", "recordings"))
			env.Setenv("TRACES", testenv.Root("internal", "verdict", "testdata"))
			env.Setenv("GOCACHE", cache)
			whole := shop()
			return errors.Join(os.WriteFile(env.WorkDir+"/shop.trace", whole, 0o600),
				os.WriteFile(env.WorkDir+"/cut.trace", whole[:len(whole)-50], 0o600))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"goscope": runInScript, "zip": zipInScript},
	})
}

// runInScript is 'goscope [<FILE] ARGS...'. After !, the status must be the first argument.
func runInScript(ts *testscript.TestScript, negated bool, args []string) {
	want := "0"
	if negated {
		want, args = args[0], args[1:]
	}
	var stdin []byte
	if len(args) > 0 && args[0][0] == '<' {
		stdin, args = []byte(ts.ReadFile(args[0][1:])), args[1:]
	}
	workDir.Lock()
	defer workDir.Unlock()
	before, err := os.Getwd()
	ts.Check(err)
	ts.Check(os.Chdir(ts.MkAbs(".")))
	defer func() { ts.Check(os.Chdir(before)) }()
	args = append([]string{"goscope"}, args...)
	status := Main(context.Background(), args, bytes.NewReader(stdin), ts.Stdout(), ts.Stderr())
	if got := strconv.Itoa(status); got != want {
		ts.Fatalf("exit status %s, want %s", got, want)
	}
}

// workDir guards the process's working directory: scripts run in parallel.
var workDir sync.Mutex

// zipInScript is 'zip FILE DIR'.
func zipInScript(ts *testscript.TestScript, _ bool, args []string) {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	ts.Check(archive.AddFS(os.DirFS(ts.MkAbs(args[1]))))
	ts.Check(archive.Close())
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), data.Bytes(), 0o600))
}

func goEnv(t *testing.T, name string) string {
	out, err := exec.Command("go", "env", name).Output()
	if err != nil {
		t.Error(err)
	}
	return string(bytes.TrimSpace(out))
}

// shop is a trace with something for every part of the report.
func shop() []byte {
	const (
		ms      = time.Millisecond
		handler = "example.com/shop/internal/checkout.(*Server).handleRequest"
	)
	s := tracetest.NewSim(2).Found(2, tracetest.Waiting, "runtime.bgsweep").Note(1, "HeapGoal", 8_000_000).
		Note(1, "HeapAlloc", 2_000_000)
	for i := range 3 {
		g, task, start := tracetest.G(10+i), 1+i, time.Duration(i)*100*ms
		s.At(start).Go(1, g, handler, "main.main:20").Block(1, "network", "net.(*TCPListener).Accept < main.main:19")
		s.At(start+ms).Run(g, 0).Task(g, task, "checkout").
			Note(g, "UserLog", task, "user", "\x1b[31mno. "+strconv.Itoa(i), tracetest.Stack(""))
		s.At(start+5*ms).Sample(g, "crypto/sha256.Sum256:9 < "+handler+":31").At(start+11*ms).
			Region(g, task, "price", handler+":32")
		s.Block(g, "select", "net/http.Get:1 < "+handler+":33").Idle(0).At(start+time.Duration(20+30*i)*ms).
			Wake(0, g, "").Run(g, 0)
		s.EndRegion(g, task, "price", "").EndTask(g, task).Exit(g).Idle(0).At(start+100*ms).Wake(0, 1, "").Run(1, 0).
			NextGeneration()
	}
	s.Task(1, 9, "cleanup").Note(1, "HeapAlloc", 7_000_000).GC(1).Pause(1, "GC sweep termination", "main.main:25", 2*ms)
	return s.Assist(1, "main.main:25").At(320*ms).Assist(1, "").GC(1).Note(1, "HeapAlloc", 3_000_000).At(400 * ms).
		Bytes()
}
