//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goscope/goscope/internal/lab/bench"
	"github.com/goscope/goscope/internal/lab/overhead"
	"github.com/goscope/goscope/internal/lab/result"
	"github.com/goscope/goscope/internal/testenv"
)

func (p place) commit(t *testing.T) {
	p.run(t, "git", "init", "--initial-branch=main")
	p.run(t, "git", "add", "--all")
	p.run(t, "git", "commit", "-m", "Change")
}

func (p place) bench(t *testing.T, status int, args ...string) (report bench.Report) {
	t.Helper()
	out, _ := p.goscope(t, status, append([]string{"bench", "-base", "HEAD", "-json"}, args...)...)
	check(t, json.Unmarshal([]byte(out), &report))
	return report
}

func TestBenchFindsALossAndItsFunction(t *testing.T) {
	testenv.Full(t, "slow")
	t.Parallel()
	p := suite(t)
	p.commit(t)
	p.replace(t, "cart/cart.go", "taxRounds   = 2000", "taxRounds   = 20000")
	p.write(t, "staged.txt", "")
	p.run(t, "git", "add", "staged.txt")
	const state = "git status --porcelain; git worktree list; git stash list; find .git -type f | sort | xargs cksum"
	p.run(t, "sh", "-c", state) // which refreshes the index
	before := p.run(t, "sh", "-c", state)

	lines := filepath.Join(t.TempDir(), "lines.txt")
	report := p.bench(t, 3, "-bench", "Checkout", "-budget", "9s", "-fail-above", "50%", "-benchfmt", lines, "./...")
	r := report.Results[0]
	if r.Name != "BenchmarkCheckout" || r.Verdict != result.Slower || r.CPU.Low < 0.5 || r.Allocs.Treated != 1 ||
		r.Bytes.Low > 0 || r.Bytes.High < 0 {
		t.Errorf("got %+v", r)
	}
	var sum float64
	for _, f := range r.Functions {
		sum += f.New
	}
	if first := r.Functions[0]; first.Func != "example.com/suite/cart.tax" || first.New < 2*first.Old ||
		sum > 1.001*r.Wall.Treated || sum < 0.9*r.Wall.Treated {
		t.Errorf("of %+v, the functions are %+v", r.Wall, r.Functions)
	}
	if text := string(testenv.ReadFile(t, lines)); strings.Count(text, "\nBenchmarkCheckout ") != 2*r.Runs ||
		!strings.Contains(text, "revision: tree") {
		t.Errorf("for benchstat:\n%s", text)
	}
	out, _ := p.goscope(t, 0, "diff", report.Recordings.Old, report.Recordings.New)
	if !strings.Contains(out, "cart.tax") {
		t.Errorf("the recordings give\n%s", out)
	}
	if after := p.run(t, "sh", "-c", state); after != before {
		t.Errorf("the repository went from\n%s\nto\n%s", before, after)
	}
}

func TestBenchNamesWhatItCannotCompare(t *testing.T) {
	testenv.Full(t, "slow")
	t.Parallel()
	p := suite(t)
	benchmarks := func(bodies ...string) {
		text := "package odd\n\nimport (\"testing\"; \"time\")\n"
		for i := 0; i < len(bodies); i += 2 {
			text += fmt.Sprintf("func Benchmark%s(b *testing.B) { for b.Loop() { %s } }\n", bodies[i], bodies[i+1])
		}
		p.write(t, "odd/odd_test.go", text)
	}
	const sleeps = "time.Sleep(20 * time.Millisecond)"
	benchmarks("Gone", "", "Panics", "", "Mended", `b.Fatal("not yet")`, "Sleeps", sleeps, "Skips", "b.Skip()")
	p.commit(t)
	benchmarks("New", "", "Panics", `panic("broken")`, "Mended", "", "Sleeps", sleeps, "Skips", "b.Skip()")
	p.write(t, "added/added_test.go", "package added\nimport \"testing\"\nfunc BenchmarkAdded(*testing.B) {}\n")

	report := p.bench(t, 1, "-budget", "3s", "-fail-above", "500%", "./odd", "./added")
	var got []string
	for _, o := range report.LeftOut {
		got = append(got, o.Name+" "+string(o.Why))
	}
	const want = "BenchmarkMended fails-in-base, BenchmarkGone gone, BenchmarkPanics fails-in-tree, " +
		"BenchmarkNew new, BenchmarkAdded new"
	if strings.Join(got, ", ") != want || !strings.Contains(strings.Join(report.Warnings, ""), "panic: broken") {
		t.Errorf("left out are %v, with the warnings %q", got, report.Warnings)
	}
	// In turns, it would sleep through the other's and seem to take half the time.
	if r := report.Results; len(r) != 1 || r[0].Method != overhead.LongRuns || r[0].Wall.Baseline < 20e6 {
		t.Errorf("got %+v", r)
	}

	out, _ := p.goscope(t, 1, "bench", "-base=HEAD", "-bench=Sleeps|New", "-budget=1ms", "-fail-above=5%",
		"-markdown", "./odd")
	for _, text := range []string{"**Not judged:**", "too few runs of BenchmarkSleeps", "BenchmarkNew of"} {
		if !strings.Contains(out, text) {
			t.Errorf("%q is not in\n%s", text, out)
		}
	}
}

func TestBenchBuildsTheBaseAsItWouldBeBuiltInPlace(t *testing.T) {
	testenv.Full(t, "slow")
	t.Parallel()
	outer := place{t.TempDir(), plainGit}
	p := place{filepath.Join(outer.dir, "my shop"), plainGit}
	library := place{filepath.Join(outer.dir, "library"), plainGit}
	outer.write(t, "sibling/go.mod", "module example.com/sibling\n")
	outer.write(t, "sibling/sibling.go", "package sibling\n")
	library.write(t, "library.go", "package library\n")
	library.commit(t)
	p.write(t, "go.mod", "module shop\n\ngo 1.26\n\nrequire example.com/sibling v0.0.0\n\n"+
		"replace example.com/sibling => ../sibling\n")
	p.write(t, ".gitignore", "generated.go\n")
	p.write(t, ".gitattributes", "*.txt export-ignore\n")
	p.write(t, "cart/generated.go", "package cart\n\nconst file = \"items.txt\"\n")
	p.write(t, "cart/items.txt", "")
	p.write(t, "cart/cart_test.go", `package cart
import ("os"; "testing"; _ "example.com/sibling"; _ "shop/library")
func BenchmarkRead(b *testing.B) { for b.Loop() { if _, err := os.ReadFile(file); err != nil { b.Fatal(err) } } }`)
	p.run(t, "git", "init")
	p.run(t, "git", "submodule", "add", library.dir, "library")
	p.commit(t)

	p.dir = filepath.Join(p.dir, "cart")
	if report := p.bench(t, 0, "-budget", "1s"); len(report.Results) != 1 || report.Recordings == nil {
		t.Errorf("got %+v", report)
	}
	if _, err := os.Stat(filepath.Join(outer.dir, "sibling", "sibling.go")); err != nil {
		t.Error(err)
	}
}

func TestBenchRefuses(t *testing.T) {
	t.Parallel()
	p := suite(t).with("GIT_CEILING_DIRECTORIES=" + os.TempDir())
	refuses := func(status int, want string, args ...string) {
		if _, stderr := p.goscope(t, status, append([]string{"bench"}, args...)...); !strings.Contains(stderr, want) {
			t.Errorf("%q: got %q, want %q", args, stderr, want)
		}
	}
	refuses(2, "-base HEAD")
	refuses(2, "-bench:", "-base=HEAD", "-bench=(")
	refuses(2, "only one of", "-base=HEAD", "-json", "-markdown")
	refuses(1, "git repository", "-base=HEAD")
	p.commit(t)
	refuses(1, `no commit "--help"`, "-base=--help")
	refuses(1, "no benchmark in ./watch", "-base=HEAD", "./watch")
}
