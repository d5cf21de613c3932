//go:build linux

// Bench measures 'goscope report -json' and the viewer beside its peers, on traces that it
// generates, and prints Markdown tables. Run it with 'make bench' on an idle machine.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// The targets.
const (
	maxRatio        = 0.3 // to the bare read loop
	maxMegabytes    = 200
	maxTimeGrowth   = 11 // for ten times the size
	maxMemoryGrowth = 1.5
)

var (
	dir    = flag.String("dir", "bin/bench", "folder for the programs and the traces, which are kept for the next run")
	shapes = flag.String("shapes", allShapes(), "shapes to measure at 100 MB")
	large  = flag.String("large", "http,chan,spawn", "shapes to measure at 1 GB too")
	huge   = flag.String("huge", "", "shapes to measure at 10 GB too, once")
	peer   = flag.String("peer", "", "shapes to measure 'go tool trace' on too; it needs up to 12 GB of memory")
	runs   = flag.Int("runs", 5, "runs of each command, of which the median time and the highest memory count")

	missed bool
)

func allShapes() string {
	const generated = "http,chan,spawn,procs,parked,gc,tasks," + oneGeneration
	if _, err := os.Stat(shopFolder); err != nil {
		return generated
	}
	return generated + ",shop"
}

// oneGeneration is the chan shape, with the longest generations that the runtime allows.
const oneGeneration = "single"

type cost struct{ seconds, cpuSeconds, megabytes float64 }

type command struct {
	env  string
	args []string
}

func (c command) prepare() *exec.Cmd {
	cmd := exec.Command(c.args[0], c.args[1:]...)
	cmd.Env = append(os.Environ(), strings.Fields(c.env)...)
	cmd.Stderr = os.Stderr
	return cmd
}

func (c command) run() cost {
	cmd := c.prepare()
	start := time.Now()
	if err := cmd.Run(); err != nil {
		log.Fatalf("%v: %v", c.args, err)
	}
	state := cmd.ProcessState
	return cost{time.Since(start).Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), peakMegabytes(state)}
}

func peakMegabytes(state *os.ProcessState) float64 {
	return float64(state.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// sideBySide has the commands take turns, so that noise meets them all alike.
func sideBySide(runs int, commands ...command) []cost {
	all := make([][]cost, len(commands))
	for range runs {
		for i, c := range commands {
			all[i] = append(all[i], c.run())
		}
	}
	typical := make([]cost, len(commands))
	for i, costs := range all {
		slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.seconds, b.seconds) })
		typical[i] = costs[len(costs)/2]
		for _, c := range costs {
			typical[i].megabytes = max(typical[i].megabytes, c.megabytes)
		}
	}
	return typical
}

func tool(name string, args ...string) command {
	return command{args: append([]string{filepath.Join(*dir, name)}, args...)}
}

func traceOf(shape string, megabytes int) (path string, size float64) {
	path = filepath.Join(*dir, fmt.Sprintf("%s-%d.trace", shape, megabytes))
	for range 5 {
		// A workload can starve the tracer's reader, and then overshoots many times.
		if info, err := os.Stat(path); err == nil && info.Size() < int64(megabytes)*1.6e6 {
			return path, float64(info.Size())
		}
		log.Printf("generating %s", path)
		generate(shape, megabytes, path+".part")
		check(os.Rename(path+".part", path))
		syscall.Sync() // so that no write-back runs beside a measurement
	}
	log.Fatalf("%s keeps coming out too large", path)
	return "", 0
}

func generate(shape string, megabytes int, path string) {
	generator := tool("tracegen", "-mb", fmt.Sprint(megabytes), "-o", path, "-kind", shape)
	switch shape {
	case "shop":
		recordShop(path, megabytes)
		return
	case oneGeneration:
		generator = command{"GODEBUG=traceadvanceperiod=2147000000", append(generator.args, "-kind", "chan")}
	}
	generator.run()
}

func report(path string) command { return tool("goscope", "report", "-json", path) }

func against(format string, value, target float64) string {
	if value > target {
		missed = true
		format += " MISSED"
	}
	return fmt.Sprintf(format, value)
}

// table prints a row for each shape in a list.
func table(list string, row func(shape string) []string, columns ...string) {
	if list == "" {
		return
	}
	fmt.Printf("\n| shape | %s |\n|%s\n", strings.Join(columns, " | "), strings.Repeat("---|", 1+len(columns)))
	for shape := range strings.SplitSeq(list, ",") {
		fmt.Printf("| %s | %s |\n", shape, strings.Join(row(shape), " | "))
	}
}

func besideReadLoop(shape string) []string {
	path, _ := traceOf(shape, 100)
	c := sideBySide(*runs, tool("readloop", path), report(path), command{"GOMAXPROCS=64", report(path).args})
	loop, ours, wide := c[0], c[1], c[2]
	return []string{
		fmt.Sprintf("%.2f s", loop.seconds),
		fmt.Sprintf("%.2f s", ours.seconds),
		against("%.2f", ours.seconds/loop.seconds, maxRatio),
		fmt.Sprintf("%.2f", ours.cpuSeconds/loop.cpuSeconds),
		against("%.0f MB", ours.megabytes, maxMegabytes),
		against("%.2f", wide.seconds/loop.seconds, maxRatio),
		against("%.0f MB", wide.megabytes, maxMegabytes),
	}
}

// tenfold sets a trace of some size beside one of a tenth of it.
func tenfold(megabytes, runs int) func(shape string) []string {
	return func(shape string) []string {
		smallPath, smallSize := traceOf(shape, megabytes/10)
		bigPath, bigSize := traceOf(shape, megabytes)
		c := sideBySide(runs, report(smallPath), report(bigPath))
		small, big := c[0], c[1]
		exactlyTenfold := 10 * smallSize / bigSize
		return []string{
			fmt.Sprintf("%.1f s", big.seconds),
			fmt.Sprintf("%.0f MB", big.megabytes),
			against("%.1f×", exactlyTenfold*big.seconds/small.seconds, maxTimeGrowth),
			against("%.2f×", big.megabytes/small.megabytes, maxMemoryGrowth),
		}
	}
}

func besideGoToolTrace(shape string) []string {
	path, _ := traceOf(shape, 100)
	// Not through 'go tool', which exits with 0 when the tool is killed for want of memory.
	binary, err := exec.Command("go", "tool", "-n", "trace").Output()
	check(err)
	theirs := command{args: []string{strings.TrimSpace(string(binary)), "-pprof=sched", path}}.run()
	ours := sideBySide(*runs, report(path), tool("goscope", "profile", "-type", "sched", "-o", "-", path))
	return []string{
		fmt.Sprintf("%.0f s, %.1f GB", theirs.seconds, theirs.megabytes/1000),
		fmt.Sprintf("%.2f s", ours[0].seconds),
		fmt.Sprintf("%.2f s", ours[1].seconds),
		fmt.Sprintf("%.0f×", theirs.seconds/ours[0].seconds),
	}
}

func main() {
	flag.Parse()
	log.SetFlags(0)
	build := []string{"go", "build", "-o", *dir + "/", "./cmd/goscope", "./bench/readloop", "./bench/tracegen"}
	command{args: build}.run()

	table(*shapes, besideReadLoop,
		"read loop", "goscope", "ratio", "CPU ratio", "memory", "ratio at GOMAXPROCS=64", "memory at 64")
	table(*large, tenfold(1000, *runs), "goscope at 1 GB", "memory", "time against 100 MB", "memory against 100 MB")
	table(*huge, tenfold(10_000, 1), "goscope at 10 GB", "memory", "time against 1 GB", "memory against 1 GB")
	table(*peer, besideGoToolTrace,
		"go tool trace -pprof=sched", "goscope report", "goscope profile -type sched", "report is faster by")
	viewerTables()
	callsTable()
	holdersTable()
	recordersTable()
	// This comes last, since it makes this process large, and a child's peak memory starts at its parent's.
	table(*shapes, serialParts, "slowest stage", "its share", "after the pass", "speed-up on 16 cores")
	if missed {
		log.Fatal("a target was missed")
	}
}
