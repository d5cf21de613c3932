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
	maxRatio        = 0.5 // to the bare read loop
	maxMegabytes    = 400
	maxTimeGrowth   = 11 // from 100 MB to 1 GB
	maxMemoryGrowth = 1.5
)

var (
	dir    = flag.String("dir", "bin/bench", "folder for the programs and the traces, which are kept for the next run")
	shapes = flag.String("shapes", "http,chan,spawn,procs,parked,gc,tasks", "shapes to measure at 100 MB")
	large  = flag.String("large", "http,chan,spawn", "shapes to measure at 1 GB too")
	peer   = flag.String("peer", "", "shapes to measure 'go tool trace' on too; it needs up to 12 GB of memory")
	runs   = flag.Int("runs", 5, "runs of each command, of which the median time and the highest memory count")

	missed bool
)

type cost struct{ seconds, cpuSeconds, megabytes float64 }

type command struct {
	env  string
	args []string
}

func (c command) run() cost {
	cmd := exec.Command(c.args[0], c.args[1:]...)
	cmd.Env, cmd.Stderr = append(os.Environ(), strings.Fields(c.env)...), os.Stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		log.Fatalf("%v: %v", c.args, err)
	}
	state := cmd.ProcessState
	return cost{time.Since(start).Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), float64(state.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6}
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
		tool("tracegen", "-kind", shape, "-mb", fmt.Sprint(megabytes), "-o", path+".part").run()
		if err := os.Rename(path+".part", path); err != nil {
			log.Fatal(err)
		}
		syscall.Sync() // so that no write-back runs beside a measurement
	}
	log.Fatalf("%s keeps coming out too large", path)
	return "", 0
}

func report(path string) command { return tool("goscope", "report", "-json", path) }

func against(format string, value, target float64) string {
	if value > target {
		missed = true
		format += " MISSED"
	}
	return fmt.Sprintf(format, value)
}

func table(list string, header string, row func(shape string) string) {
	if list == "" {
		return
	}
	fmt.Printf("\n| shape | %s |\n|%s\n", header, strings.Repeat("---|", 2+strings.Count(header, "|")))
	for shape := range strings.SplitSeq(list, ",") {
		fmt.Printf("| %s | %s |\n", shape, row(shape))
	}
}

func main() {
	flag.Parse()
	log.SetFlags(0)
	command{args: []string{"go", "build", "-o", *dir + "/", "./cmd/goscope", "./bench/readloop", "./bench/tracegen"}}.run()

	table(*shapes, "read loop | goscope | ratio | CPU ratio | memory | ratio at GOMAXPROCS=16 | memory at 16", func(shape string) string {
		path, _ := traceOf(shape, 100)
		c := sideBySide(*runs, tool("readloop", path), report(path), command{"GOMAXPROCS=16", report(path).args})
		return fmt.Sprintf("%.2f s | %.2f s | %s | %.2f | %s | %s | %s", c[0].seconds, c[1].seconds,
			against("%.2f", c[1].seconds/c[0].seconds, maxRatio), c[1].cpuSeconds/c[0].cpuSeconds, against("%.0f MB", c[1].megabytes, maxMegabytes),
			against("%.2f", c[2].seconds/c[0].seconds, maxRatio), against("%.0f MB", c[2].megabytes, maxMegabytes))
	})
	table(*large, "goscope at 1 GB | memory | time against 100 MB | memory against 100 MB", func(shape string) string {
		small, smallSize := traceOf(shape, 100)
		big, bigSize := traceOf(shape, 1000)
		c := sideBySide(*runs, report(small), report(big))
		exactlyTenfold := 10 * smallSize / bigSize
		return fmt.Sprintf("%.1f s | %.0f MB | %s | %s", c[1].seconds, c[1].megabytes,
			against("%.1f×", exactlyTenfold*c[1].seconds/c[0].seconds, maxTimeGrowth), against("%.2f×", c[1].megabytes/c[0].megabytes, maxMemoryGrowth))
	})
	table(*peer, "go tool trace -pprof=sched | goscope report | goscope profile -type sched | report is faster by", func(shape string) string {
		path, _ := traceOf(shape, 100)
		// Not through 'go tool', which exits with 0 when the tool is killed for want of memory.
		peer, err := exec.Command("go", "tool", "-n", "trace").Output()
		if err != nil {
			log.Fatal(err)
		}
		theirs := command{args: []string{strings.TrimSpace(string(peer)), "-pprof=sched", path}}.run()
		c := sideBySide(*runs, report(path), tool("goscope", "profile", "-type", "sched", "-o", "-", path))
		return fmt.Sprintf("%.0f s, %.1f GB | %.2f s | %.2f s | %.0f×", theirs.seconds, theirs.megabytes/1000, c[0].seconds, c[1].seconds, theirs.seconds/c[0].seconds)
	})
	viewerTables()
	callsTable()
	if missed {
		log.Fatal("a target was missed")
	}
}
