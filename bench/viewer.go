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
)

var (
	viewed      = flag.String("view", "http,chan,spawn,procs,parked,gc,tasks", "shapes to view at 100 MB")
	viewedLarge = flag.String("view-large", "http,chan,spawn", "shapes to view at 1 GB")
)

type viewCost struct{ overview, indexed, p95, slowest, megabytes float64 }

func (c viewCost) cells(megabytes float64) []string {
	return []string{
		fmt.Sprintf("%.1f s", c.overview),
		fmt.Sprintf("%.1f s", c.indexed),
		against("%.0f ms", c.p95, maxWindowMilliseconds),
		fmt.Sprintf("%.0f ms", c.slowest),
		against("%.0f MB", c.megabytes, megabytes),
	}
}

func viewerTables() {
	table(*viewed, func(shape string) []string {
		path, _ := traceOf(shape, 100)
		loop := tool("readloop", path).run()
		c := view(path)
		return slices.Insert(c.cells(maxViewMegabytes), 0, against("%.2f", c.overview/loop.seconds, maxOverviewRatio))
	}, "overview against the read loop", "overview", "timeline ready", "window, p95", "slowest window", "memory")
	table(*viewedLarge, func(shape string) []string {
		path, _ := traceOf(shape, 1000)
		return view(path).cells(maxLargeViewMegabytes)
	}, "at 1 GB: overview", "timeline ready", "window, p95", "slowest window", "memory")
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
	var report struct{ Groups []struct{ Name string } }
	get(api+"report", &report)
	c.overview = time.Since(start).Seconds()

	var progress struct {
		Index *struct {
			Duration   float64 `json:"duration_ns"`
			Processors []string
		}
	}
	for progress.Index == nil {
		get(api+"timeline", &progress)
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
	check(cmd.Process.Signal(os.Interrupt))
	check(cmd.Wait())
	c.megabytes = peakMegabytes(cmd.ProcessState)
	return c
}
