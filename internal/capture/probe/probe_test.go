//go:build linux && amd64

package probe

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/capture/probe/probetest"
	"github.com/goscope/goscope/internal/testenv"
)

var everything = regexp.MustCompile(`^(main|target/assembly)\.(\(\*)?(p[^R]|pRec|wholly|undecodable)`)

var knownCounts = map[string]int64{
	"main.pSleep": 4, "main.pRecurse": 200, "main.pLarge": 4, "main.pGoexit": 4, "main.pLeaf": 10, "main.pEmpty": 10,
	"main.pNosplit": 10, "main.pPanic": 10, "main.pGeneric[...]": 20, "main.(*pΩ).größe": 10, "main.pPartly": 10,
	"main.pClosure": 10, "main.pClosure.func1": 10, "main.pMigrate": 4, "main.pRecover": 10, "main.pRecover.func1": 10,
	"main.pFault":              20,
	"target/assembly.pClobber": 20, "target/assembly.pLoop": 10, "target/assembly.pTail": 10,
}

func check(t *testing.T, err error) {
	t.Helper()
	if errors.Is(err, ErrRefused) {
		testenv.Refused(t, err)
	} else if err != nil {
		t.Fatal(err)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func checkCalls(t *testing.T, r *Result) {
	t.Helper()
	counts := map[string]int64{}
	for _, c := range r.Calls {
		counts[c.Func] = c.Count
		if want := map[string]int64{"main.pPanic": 5, "main.pGoexit": 4,
			"main.pFault": 10}[c.Func]; c.Incomplete != want || c.Unmatched != 0 {
			t.Errorf("%s: %d incomplete and %d unmatched, want %d and 0", c.Func, c.Incomplete, c.Unmatched, want)
		}
		least := map[string]time.Duration{
			"main.pSleep": 20 * time.Millisecond, "main.pRecurse": time.Millisecond,
		}[c.Func]
		if least > 0 && (c.P50 < least || c.Total < least*time.Duration(c.Count) || len(c.Slowest) != 3 ||
			c.Slowest[0].Duration != c.Max || c.Slowest[0].Start < 0 || c.Slowest[0].Start+c.Max > r.Duration) {
			t.Errorf("%s sleeps %v, in a run of %v, but has %+v and %v", c.Func, least, r.Duration, c.Distribution,
				c.Slowest)
		}
	}
	if !maps.Equal(counts, knownCounts) {
		t.Errorf("counts are\n%v, want\n%v", counts, knownCounts)
	}
	wantText(t, strings.Join(r.Warnings, "\n"), "main.wholly was inlined into main.work, and has no code",
		"main.pPartly was inlined into main.work, and those", "undecodable is not probed",
		"pLoop is counted as it returns", "pTail can end by jumping")
}

func TestKindsOfBinary(t *testing.T) {
	for _, toolchain := range testenv.Toolchains() {
		for kind, flags := range map[string][]string{
			"plain":        nil,
			"stripped PIE": {"-buildmode=pie", "-ldflags=-s -w"},
			"external":     {"-buildmode=pie", "-tags=withc", "-ldflags=-s -w -linkmode=external"},
		} {
			t.Run(toolchain+"/"+kind, func(t *testing.T) {
				if kind == "external" {
					testenv.NeedCgo(t)
				}
				path := probetest.Build(t, []string{"GOTOOLCHAIN=" + toolchain}, flags...)
				plan, err := PlanFile(path, everything)
				check(t, err)
				defer plan.Close()
				cmd := exec.Command(path)
				r, err := plan.Command(t.Context(), cmd, Options{Top: 3})
				check(t, err)
				check(t, cmd.Wait())
				checkCalls(t, r)
				if c := r.Calls[0].Cost; c == nil || c.Included <= 0 || c.PerCall <= 0 {
					t.Errorf("the cost is %+v; warnings: %q", c, r.Warnings)
				}
			})
		}
	}
}

func TestNoCopyOfAClosureIsMissedInSilence(t *testing.T) {
	for _, toolchain := range testenv.Toolchains() {
		path := probetest.Build(t, []string{"GOTOOLCHAIN=" + toolchain})
		count := func(pattern string) (calls int64, warnings string) {
			plan, err := PlanFile(path, regexp.MustCompile(pattern))
			check(t, err)
			defer plan.Close()
			cmd := exec.Command(path)
			r, err := plan.Command(t.Context(), cmd, Options{})
			check(t, err)
			check(t, cmd.Wait())
			for _, c := range r.Calls {
				calls += c.Count
			}
			return calls, strings.Join(r.Warnings, "\n")
		}
		if calls, warnings := count(`^main\.maker\.func1$`); (calls != 20) != strings.Contains(warnings,
			"also runs as main.work.maker.func") {
			t.Errorf("%s: %d of 20 calls, with the warnings %q", toolchain, calls, warnings)
		}
		if calls, warnings := count(`\.maker\.func`); calls != 20 || warnings != "" {
			t.Errorf("%s: %d of 20 calls of all copies, with the warnings %q", toolchain, calls, warnings)
		}
	}
}

// during probes one of two processes of a deleted binary while both work.
func during(t *testing.T, pattern *regexp.Regexp, how setup) *Result {
	path := probetest.Build(t, nil)
	target, other := probetest.Start(t, exec.Command(path, "wait")), probetest.Start(t, exec.Command(path, "wait"))
	check(t, os.Remove(path))
	plan, err := PlanProcess(target.Process.Pid, pattern)
	check(t, err)
	defer plan.Close()
	s, err := attach(plan, target.Process.Pid, 3, how)
	check(t, err)
	other.Work()
	target.Work()
	r, err := s.finish(nil)
	check(t, err)
	target.Work()
	return r
}

func TestOnlyThatProcessCounts(t *testing.T) { checkCalls(t, during(t, everything, defaultSetup())) }

func TestLinksOfOlderKernels(t *testing.T) {
	how := defaultSetup()
	how.oneLink = false
	if c := during(t, regexp.MustCompile("pRecurse"), how).Calls[0]; c.Count != 200 || c.Incomplete != 0 {
		t.Errorf("got %+v, want 200 whole calls", c)
	}
}

func TestFullRingKeepsCountsAndIsReported(t *testing.T) {
	how := defaultSetup()
	how.ringBytes = 4096
	r := during(t, regexp.MustCompile("pRecurse"), how)
	if c := r.Calls[0]; c.Count != 200 || c.Total < 200*time.Millisecond {
		t.Errorf("got %d calls in %v", c.Count, c.Total)
	}
	wantText(t, strings.Join(r.Warnings, "\n"), "fell behind")
}

func TestProcessesThatCannotBeProbed(t *testing.T) {
	target := probetest.Start(t, exec.Command(probetest.Build(t, nil), "wait"))
	pid := target.Process.Pid
	threads, err := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
	check(t, err)
	for _, thread := range threads {
		if id, _ := strconv.Atoi(thread.Name()); id != pid {
			_, err := PlanProcess(id, everything)
			wantText(t, fmt.Sprint(err), fmt.Sprintf("a thread of process %d;", pid))
		}
	}
	plan, err := PlanProcess(pid, everything)
	check(t, err)
	defer plan.Close()
	target.Quit()
	_ = target.Wait()
	if _, err = plan.Process(t.Context(), pid, Options{}); errors.Is(err, ErrRefused) {
		testenv.Refused(t, err)
	}
	wantText(t, fmt.Sprint(err), "exited before it could be probed")

	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	cmd := exec.Command(target.Path)
	if _, err := plan.Command(interrupted, cmd, Options{}); err == nil || cmd.Process != nil {
		t.Errorf("a program was started after an interrupt: %v", err)
	}
}

func TestRefusals(t *testing.T) {
	path := probetest.Build(t, nil)
	content := testenv.ReadFile(t, path)
	altered := func(content string) string {
		name := filepath.Join(t.TempDir(), "altered")
		check(t, os.WriteFile(name, []byte(content), 0o700))
		return name
	}
	plan, err := PlanFile(path, everything)
	check(t, err)
	plan.Close()
	release := plan.Binary.GoVersion
	for _, c := range []struct{ path, pattern, want string }{
		{path, "nowhere", "no function matches"},
		{path, ".", "the limit is 1,000"},
		{path, "main.wholly", "//go:noinline"},
		{path, `^runtime\.systemstack$`, "switches stacks"},
		{path, `^runtime\.sigtrampgo$`, "without a goroutine"},
		{"/bin/sh", "main", "not a Go program"},
		{altered(string(content[:len(content)/2])), "main", "cut short"},
		{altered("#!/bin/sh"), "main", "not a Linux executable"},
		{altered(string(content[:18]) + "\xb7" + string(content[19:])), "main", "built for aarch64"},
		{altered(strings.ReplaceAll(string(content), release, "go1.19"+release[6:])), "main", "Go 1.20 or later"},
		{altered(strings.ReplaceAll(string(content), "\xf1\xff\xff\xff\x00\x00\x01\x08", "12345678")), "main",
			"damaged"},
	} {
		if _, err := PlanFile(c.path, regexp.MustCompile(c.pattern)); err == nil ||
			!strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
