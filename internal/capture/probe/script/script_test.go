//go:build linux && amd64

package script

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/goscope/goscope/internal/capture/probe"
	"github.com/goscope/goscope/internal/capture/probe/probetest"
	"github.com/goscope/goscope/internal/testenv"
)

// planned skips the test unless the kernel lets goscope itself use BPF and ptrace.
func planned(t *testing.T, path string) *probe.Plan {
	plan, err := probe.PlanFile(path, regexp.MustCompile(`^main\.(pLeaf|pRecurse|pGeneric|.*größe)`))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(plan.Close)
	cmd := exec.Command(path)
	if _, err := plan.Command(t.Context(), cmd, probe.Options{}); errors.Is(err, probe.ErrRefused) {
		testenv.Refused(t, err)
	}
	if err := cmd.Wait(); err != nil {
		t.Fatal(err)
	}
	return plan
}

func run(t *testing.T, cmd *exec.Cmd, script string, want ...string) {
	cmd.Dir = t.TempDir()
	if err := os.WriteFile(filepath.Join(cmd.Dir, "probe.star"), []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
	out, err := cmd.CombinedOutput()
	for _, line := range want {
		if !strings.Contains(string(out), line) {
			t.Fatalf("%q is missing (%v) from:\n%s\nof the script:\n%s", line, err, out[max(0, len(out)-2000):], script)
		}
	}
}

func TestRealToolsRunTheScripts(t *testing.T) {
	testenv.Full(t, "bpftrace and Delve")
	for i, toolchain := range testenv.Toolchains() {
		t.Run(toolchain, func(t *testing.T) {
			path := probetest.Build(t, []string{"GOTOOLCHAIN=" + toolchain}, "-buildmode="+[]string{"exe", "pie"}[i%2])
			plan := planned(t, path)
			t.Run("bpftrace", func(t *testing.T) {
				odd := filepath.Join(t.TempDir(), "it's {an} odd, $1 name")
				if err := os.Link(path, odd); err != nil {
					t.Fatal(err)
				}
				script, err := Bpftrace(plan, probe.Target{Path: odd})
				if err != nil {
					t.Fatal(err)
				}
				run(t, exec.Command(testenv.Tool(t, "bpftrace"), "-c", path, "probe.star"), script,
					"main.pLeaf ax=40 bx=2 ", "main.(*pΩ).größe ax=", "main_pLeaf: 10\n", "main_pRecurse: 200\n",
					"main_pGeneric_: 20\n")
			})
			t.Run("delve", func(t *testing.T) {
				script, _ := Delve(plan, probe.Target{Path: path})
				cmd := exec.Command(testenv.Tool(t, "dlv"), "exec", "--allow-non-terminal-interactive", path)
				cmd.Stdin, cmd.Env = strings.NewReader("source probe.star\n"),
					append(os.Environ(), "XDG_CONFIG_HOME="+t.TempDir())
				run(t, cmd, script, "main.pLeaf #10 a=40 b=2\n", "calls main.pLeaf 10\n", "calls main.pRecurse 200\n",
					"calls main.pGeneric[...] 20\n", "calls main.(*pΩ).größe 10\n")
			})
		})
	}
}

func TestNamesAndPathsStayText(t *testing.T) {
	plan, err := probe.PlanFile(probetest.Build(t, nil), regexp.MustCompile("pLeaf"))
	if err != nil {
		t.Fatal(err)
	}
	defer plan.Close()
	const name = "yaml%2ev3.f\");\n%s\\"
	plan.Funcs[0].Name = name
	if script, _ := Bpftrace(plan, probe.Target{Path: "/a"}); !strings.Contains(script,
		`printf("yaml.v3.f?);??s? ax=`) {
		t.Error(script)
	}
	if script, _ := Delve(plan, probe.Target{}); !strings.Contains(script, strconv.Quote(name)) {
		t.Error(script)
	}
	for _, path := range []string{`/a"b`, "/a*", "/a\nb", "/a:b"} {
		if _, err := Bpftrace(plan, probe.Target{Path: path}); err == nil {
			t.Errorf("the path %q was taken", path)
		}
	}
}

func TestBpftraceGetsNoStrippedBinary(t *testing.T) {
	plan, err := probe.PlanFile(probetest.Build(t, nil, "-ldflags=-s"), regexp.MustCompile("pLeaf"))
	if err != nil {
		t.Fatal(err)
	}
	defer plan.Close()
	if _, err := Bpftrace(plan, probe.Target{Path: "/a"}); err == nil || !strings.Contains(err.Error(), "stripped") {
		t.Errorf("got %v", err)
	}
}
