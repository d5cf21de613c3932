//go:build linux

package main

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"
)

// The viewer's targets.
const (
	maxOverviewRatio      = 1
	maxViewMegabytes      = 600
	maxLargeViewMegabytes = 1500
	maxWindowMilliseconds = 100
	maxRangeSeconds       = 1
	maxTimelineRatio      = 1.5 // to the report
)

var (
	viewed      = flag.String("view", "http,chan,spawn,procs,parked,gc,tasks", "shapes to view at 100 MB")
	viewedLarge = flag.String("view-large", "http,chan,spawn", "shapes to view at 1 GB")
)

// viewCost is in seconds, but for the windows, which are in milliseconds.
type viewCost struct{ overview, usable, indexed, p95, slowest, span, task, megabytes float64 }

func viewerTables() {
	columns := []string{
		"timeline usable", "ready", "against the report", "window, p95", "slowest window", "a range of 5%",
		"a task's path", "memory",
	}
	table(*viewed, func(shape string) []string {
		path, _ := traceOf(shape, 100)
		loop, c := tool("readloop", path).run(), view(path)
		overview := fmt.Sprintf("%.1f s, ", c.overview) + against("%.2f", c.overview/loop.seconds, maxOverviewRatio)
		return append([]string{overview}, c.cells(path, maxViewMegabytes)...)
	}, append([]string{"overview, against the read loop"}, columns...)...)
	table(*viewedLarge, func(shape string) []string {
		path, _ := traceOf(shape, 1000)
		c := view(path)
		return append([]string{fmt.Sprintf("%.1f s", c.overview)}, c.cells(path, maxLargeViewMegabytes)...)
	}, append([]string{"at 1 GB: overview"}, columns...)...)
}

func (c viewCost) cells(path string, megabytes float64) []string {
	task := ""
	if c.task > 0 {
		task = against("%.2f s", c.task, maxRangeSeconds)
	}
	return []string{
		fmt.Sprintf("%.1f s", c.usable),
		fmt.Sprintf("%.1f s", c.indexed),
		against("%.1f×", c.indexed/report(path).run().seconds, maxTimelineRatio),
		against("%.0f ms", c.p95, maxWindowMilliseconds),
		fmt.Sprintf("%.0f ms", c.slowest),
		against("%.2f s", c.span, maxRangeSeconds),
		task,
		against("%.0f MB", c.megabytes, megabytes),
	}
}

// medianOf asks for each address once, and returns the median time in seconds, or 0 for none.
func medianOf(addresses []string) float64 {
	if len(addresses) == 0 {
		return 0
	}
	var times []float64
	for _, address := range addresses {
		start := time.Now()
		get(address, nil)
		times = append(times, time.Since(start).Seconds())
	}
	slices.Sort(times)
	return times[len(times)/2]
}

type overview struct {
	Groups []struct{ Name string }
	Tasks  []struct {
		Slowest []struct {
			Task       uint64
			Incomplete bool
		}
	}
}

// questions returns the addresses of the reports on some ranges, and on the paths of some slow tasks.
func (o *overview) questions(api string, whole float64) (ranges, paths []string) {
	const each = 5
	for i := range each {
		from := whole * (0.02 + 0.2*float64(i))
		ranges = append(ranges, fmt.Sprintf("%sreport?from=%.0f&to=%.0f", api, from, from+whole/20))
	}
	for _, task := range o.Tasks {
		for _, slow := range task.Slowest {
			if !slow.Incomplete && len(paths) < each {
				paths = append(paths, fmt.Sprintf("%stask?task=%d", api, slow.Task))
			}
		}
	}
	return ranges, paths
}

// get decodes an answer, unless into is nil.
func get(address string, into any) {
	response, err := http.Get(address)
	check(err)
	body, err := io.ReadAll(response.Body)
	check(response.Body.Close())
	check(err)
	if response.StatusCode != http.StatusOK {
		log.Fatalf("%s: %s", address, body)
	}
	if into != nil {
		check(json.Unmarshal(body, into))
	}
}

// view asks for windows of every length from the whole trace to 10 µs, with a screenful of tracks each.
func view(path string) (c viewCost) {
	const windows, widthPx, screenful = 200, 1600, 32
	cmd := tool("goscope", "view", "-no-browser", path).prepare()
	out, err := cmd.StdoutPipe()
	check(err)
	start := time.Now()
	check(cmd.Start())
	link, err := bufio.NewReader(out).ReadString('\n')
	check(err)
	api := strings.TrimSpace(link) + "api/"
	var report overview
	get(api+"report", &report)
	c.overview = time.Since(start).Seconds()

	var progress struct {
		Part  *struct{}
		Index *struct {
			Duration   float64 `json:"duration_ns"`
			Processors []string
		}
	}
	for progress.Index == nil {
		get(api+"timeline", &progress)
		if c.usable == 0 && (progress.Part != nil || progress.Index != nil) {
			c.usable = time.Since(start).Seconds()
		}
	}
	c.indexed = time.Since(start).Seconds()

	var times []float64
	random, whole := rand.New(rand.NewPCG(1, 2)), progress.Index.Duration
	processors := progress.Index.Processors[:min(8, len(progress.Index.Processors))]
	for range windows {
		length := whole * math.Pow(1e4/whole, random.Float64())
		from := random.Float64() * (whole - length)
		window := fmt.Sprintf("from=%.0f&to=%.0f", from, from+length)
		ids := append([]string{"goroutines", "heap", "gc", "pauses"}, processors...)
		start := time.Now()
		for i := 0; i < len(report.Groups) && len(ids) < screenful; i++ {
			var found struct{ Items []struct{ ID uint64 } }
			limit, name := screenful-len(ids), url.QueryEscape(report.Groups[i].Name)
			get(fmt.Sprintf("%sitems?list=goroutines&limit=%d&name=%s&%s", api, limit, name, window), &found)
			for _, item := range found.Items {
				ids = append(ids, fmt.Sprint("g", item.ID))
			}
		}
		get(fmt.Sprintf("%srows?%s&width=%d&ids=%s", api, window, widthPx, strings.Join(ids, ",")), nil)
		times = append(times, 1000*time.Since(start).Seconds())
	}
	slices.Sort(times)
	c.p95, c.slowest = times[windows*95/100-1], times[windows-1]
	ranges, paths := report.questions(api, whole)
	c.span, c.task = medianOf(ranges), medianOf(paths)
	check(cmd.Process.Signal(os.Interrupt))
	check(cmd.Wait())
	c.megabytes = peakMegabytes(cmd.ProcessState)
	return c
}
