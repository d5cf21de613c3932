// Revisions measures how well 'goscope bench' finds a planted loss, beside 'go test -count 10' and benchstat's test
// in the same time. It prints a Markdown table. Run it with 'make revisions' on an idle machine.
package main

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/perf/benchfmt"

	"github.com/goscope/goscope/internal/lab/bench"
	"github.com/goscope/goscope/internal/lab/result"
	"github.com/goscope/goscope/internal/lab/stats"
)

//go:embed testdata/orders_test.go
var benchmark string

// A scene is a change, and what else runs on the machine.
type scene struct {
	// every is how many operations there are to one extra call of one half: 10 is a loss of 5%, and 0 none.
	every  int
	isBusy bool
}

var (
	scenes = map[string]scene{"5%": {every: 10}, "10%": {every: 5}, "none": {}, "none-busy": {isBusy: true}}

	chosen  = flag.String("scenes", "5%,10%,none,none-busy", "the planted losses")
	trials  = flag.Int("trials", 20, "of each scene")
	peer    = flag.Bool("peer", true, "measure with go test and benchstat too")
	goscope = flag.String("goscope", "bin/goscope", "the binary")
)

const budget = 15 * time.Second

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func run(dir, name string, args ...string) []byte {
	cmd := exec.Command(name, args...)
	cmd.Dir = dir
	out, err := cmd.Output()
	if err != nil {
		log.Fatalf("%s %q: %v", name, args, err)
	}
	return out
}

// repository has the benchmark in its commit, and the change in its working tree.
func repository(s scene) (dir string) {
	dir, err := os.MkdirTemp("", "revisions")
	check(err)
	write := func(name, text string) { check(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)) }
	write("go.mod", "module example.com/orders\n\ngo 1.26\n")
	write("orders_test.go", benchmark)
	run(dir, "git", "init")
	run(dir, "git", "add", "--all")
	run(dir, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Add the benchmark")
	run(dir, "go", "test", "-c", "-o", "old.test")
	write("orders_test.go", strings.Replace(benchmark, "every = 0", fmt.Sprint("every = ", s.every), 1))
	run(dir, "go", "test", "-c", "-o", "new.test")
	return dir
}

// outcome is what one trial says.
type outcome struct {
	isAlarm, isRight, namesFunction bool
	error                           float64
}

func byGoscope(dir string, loss float64) outcome {
	var report bench.Report
	check(json.Unmarshal(run(dir, *goscope, "bench", "-base", "HEAD", "-json", "-budget", budget.String()), &report))
	check(os.RemoveAll(filepath.Join(dir, ".goscope")))
	r := report.Results[0]
	log.Printf("%d pairs, %+.1f%% [%+.1f, %+.1f]", r.Runs, 100*r.Wall.Delta, 100*r.Wall.Low, 100*r.Wall.High)
	return outcome{
		isAlarm: r.HasChanged(), isRight: r.Verdict == result.Slower, error: math.Abs(r.Wall.Delta - loss),
		namesFunction: len(r.Functions) > 0 && strings.HasSuffix(r.Functions[0].Func, ".reply"),
	}
}

func byBenchstat(dir string, loss float64) outcome {
	const count = 10
	var sides [2][]float64
	for i, binary := range []string{"./old.test", "./new.test"} {
		out := run(dir, binary, "-test.bench=.", fmt.Sprint("-test.count=", count),
			fmt.Sprint("-test.benchtime=", budget/(2*count)))
		for reader := benchfmt.NewReader(bytes.NewReader(out), binary); reader.Scan(); {
			if r, ok := reader.Result().(*benchfmt.Result); ok {
				sides[i] = append(sides[i], r.Values[0].Value)
			}
		}
	}
	change, differs := median(sides[1])/median(sides[0])-1, stats.BenchstatP(sides[0], sides[1]) < stats.Alpha
	return outcome{isAlarm: differs, isRight: differs && change > 0, error: math.Abs(change - loss)}
}

func median(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// neighbour computes and rests in stretches of some seconds, until it is killed.
func neighbour() *exec.Cmd {
	cmd := exec.Command("bash", "-c",
		`while :; do end=$((SECONDS + 1 + RANDOM % 5))
		while ((SECONDS < end)); do :; done; sleep $((RANDOM % 3)); done`)
	check(cmd.Start())
	return cmd
}

func measure(name string, s scene) {
	dir := repository(s)
	defer os.RemoveAll(dir)
	if s.isBusy {
		busy := neighbour()
		defer func() { _, _ = busy.Process.Kill(), busy.Wait() }()
	}
	var loss float64
	if s.every > 0 {
		loss = 0.5 / float64(s.every)
	}
	var ours, theirs []outcome
	for range *trials {
		ours = append(ours, byGoscope(dir, loss))
		if *peer {
			theirs = append(theirs, byBenchstat(dir, loss))
		}
	}
	printRow(name, "goscope bench", ours)
	if *peer {
		printRow(name, "benchstat", theirs)
	}
}

func printRow(scene, method string, outcomes []outcome) {
	count := func(test func(outcome) bool) string {
		passing := slices.DeleteFunc(slices.Clone(outcomes), func(o outcome) bool { return !test(o) })
		return fmt.Sprintf("%d of %d", len(passing), len(outcomes))
	}
	var errors []float64
	for _, o := range outcomes {
		errors = append(errors, 100*o.error)
	}
	fmt.Printf("| %s | %s | %s | %s | %s | %.1f%% | %.1f%% |\n", scene, method,
		count(func(o outcome) bool { return o.isAlarm }), count(func(o outcome) bool { return o.isRight }),
		count(func(o outcome) bool { return o.isRight && o.namesFunction }), median(errors), slices.Max(errors))
}

func main() {
	flag.Parse()
	log.SetFlags(0)
	var err error
	*goscope, err = filepath.Abs(*goscope)
	check(err)
	fmt.Print("| loss | method | a change | slower | and the function | median error | worst |\n" +
		"|---|---|---|---|---|---|---|\n")
	for name := range strings.SplitSeq(*chosen, ",") {
		s, ok := scenes[name]
		if !ok {
			log.Fatalf("there is no scene %q", name)
		}
		measure(name, s)
	}
}
