//go:build linux

package main

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/base/procstat"
	"github.com/goscope/goscope/internal/lab/stats"
)

var (
	recorders = flag.String("recorders", "asleep,continuous bare-flight,flight run:trace,run",
		"groups of recorders to measure on the shop, each beside a shop without one; run:a+b has only those profilers")
	recordersFor = flag.Duration("recorders-for", time.Minute, "how long to measure each group")
)

// recorderTargets are the points that a recorder may cost more than another, or than none.
var recorderTargets = map[string]struct {
	beside string
	points float64
}{
	"asleep": {"", 1}, "continuous": {"", 2}, "flight": {"bare-flight", 2}, "run": {"run:trace", 5},
}

// equalPacing keeps a recorder's buffers from sparing the shop's small heap GC cycles, which would hide its cost.
const equalPacing = "GOGC=off GOMEMLIMIT=256MiB"

func recordersTable() {
	if _, err := os.Stat(shopFolder); err != nil || *recorders == "" {
		return
	}
	fmt.Print("\n| recorder | time for the same requests | CPU time | against | points more | requests a second |\n",
		"|---|---|---|---|---|---|\n")
	for group := range strings.FieldsSeq(*recorders) {
		names := append([]string{""}, strings.Split(group, ",")...)
		measured, costs := measureRecorders(names), map[string]float64{}
		for i, name := range names[1:] {
			plain, recorded := measured[0], measured[i+1]
			wall := stats.PairedLogRatio(plain.seconds, recorded.seconds)
			costs[name] = percentOf(wall.Value)
			beside, points := "", ""
			if target, ok := recorderTargets[name]; ok {
				beside = cmp.Or(target.beside, "none")
				points = against("%+.1f", costs[name]-costs[target.beside], target.points)
			}
			fmt.Printf("| %s | %s | %s | %s | %s | %.0f |\n", name, withInterval(wall),
				withInterval(stats.PairedLogRatio(plain.ticks, recorded.ticks)), beside, points, recorded.rate)
		}
	}
}

func percentOf(logRatio float64) float64 { return 100 * math.Expm1(logRatio) }

func withInterval(e stats.Estimate) string {
	low, high := e.Interval()
	return fmt.Sprintf("%+.1f%% [%+.1f, %+.1f]", percentOf(e.Value), percentOf(low), percentOf(high))
}

// served has what one shop took for its turns, in each step of a measurement. Ticks include goscope's own.
type served struct {
	seconds, ticks []float64
	rate           float64
}

func measureRecorders(names []string) []served {
	const steps, warmUpRounds = 12, 4
	site := newShopSite()
	defer site.close()
	recordings := site.program("recordings")
	check(os.RemoveAll(recordings))
	var shops []shop
	for _, name := range names {
		start := site.recorded(name, filepath.Join(recordings, name))
		start.env += " " + equalPacing
		shops = append(shops, site.startShop(start))
	}

	for range warmUpRounds {
		saturateInTurns(shops)
	}
	all, before := make([]served, len(shops)), ticksByGroup()
	for range steps {
		seconds, rounds := make([]float64, len(shops)), 0
		for start := time.Now(); time.Since(start) < *recordersFor/steps; rounds++ {
			for i, took := range saturateInTurns(shops) {
				seconds[i] += took.Seconds()
			}
		}
		now := ticksByGroup()
		for i, s := range shops {
			all[i].seconds = append(all[i].seconds, seconds[i])
			all[i].ticks = append(all[i].ticks, now[s.group]-before[s.group])
			all[i].rate += float64(rounds*requestsInTurn) / seconds[i] / steps
		}
		before = now
	}
	return all
}

// recorded builds the shop for a recorder, and returns the command that starts it.
func (s *shopSite) recorded(name, recordings string) command {
	goscope, err := filepath.Abs(filepath.Join(*dir, "goscope"))
	check(err)
	switch kind, profilers, _ := strings.Cut(name, ":"); kind {
	case "":
		return command{args: []string{s.program("shop")}}
	case "asleep":
		build := []string{goscope, "build", "-C", shopFolder, "-o", s.program(name), "./cmd/shop"}
		command{"GOWORK=off", build}.run()
		return command{args: []string{s.program(name)}}
	case "run":
		return command{"GOWORK=off", []string{
			goscope, "run", "-o", recordings, "-profilers", cmp.Or(profilers, "all"), "-C", shopFolder, "./cmd/shop",
		}}
	}
	return command{"RECORDER=" + name + " RECORDINGS=" + recordings, []string{s.buildWithModule()}}
}

// buildWithModule adds the record module to the shop, and leaves its folder as it is.
func (s *shopSite) buildWithModule() (program string) {
	absolute := func(path string) string {
		path, err := filepath.Abs(path)
		check(err)
		return path
	}
	added := filepath.Join(absolute(shopFolder), "cmd", "shop", "recorded.go")
	overlay, err := json.Marshal(map[string]any{
		"Replace": map[string]string{added: absolute("bench/_recorded/recorded.go")},
	})
	check(err)
	check(os.WriteFile(s.program("overlay.json"), overlay, 0o666))
	workspace := fmt.Appendf(nil, "go 1.26.0\nuse %q\nuse %q\n", absolute(shopFolder), absolute("record"))
	check(os.WriteFile(s.program("go.work"), workspace, 0o666))
	program = s.program("recorded")
	command{"GOWORK=" + s.program("go.work"), []string{
		"go", "build", "-C", shopFolder, "-overlay", s.program("overlay.json"), "-o", program, "./cmd/shop",
	}}.run()
	return program
}

func ticksByGroup() map[int]float64 {
	files, err := filepath.Glob("/proc/[0-9]*/stat")
	check(err)
	ticks := map[int]float64{}
	for _, file := range files {
		text, _ := os.ReadFile(file) // the process may have ended, and then has no fields
		group, _ := procstat.ProcessGroup.In(string(text))
		user, _ := procstat.UserTicks.In(string(text))
		system, _ := procstat.SystemTicks.In(string(text))
		ticks[int(group)] += float64(user + system)
	}
	return ticks
}
