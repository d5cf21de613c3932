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
	"os/exec"
	"slices"
	"strings"
	"syscall"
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
	viewed      = flag.String("view", "http,chan,spawn,procs,parked,gc,tasks", "shapes to measure the viewer on at 100 MB")
	viewedLarge = flag.String("view-large", "http,chan,spawn", "shapes to measure the viewer on at 1 GB")
)

type viewCost struct{ overview, indexed, p95, slowest, megabytes float64 }

func viewerTables() {
	const header = "overview | timeline ready | window, p95 | slowest window | memory"
	row := func(c viewCost, megabytes float64) string {
		return fmt.Sprintf("%.1f s | %.1f s | %s | %.0f ms | %s", c.overview, c.indexed, against("%.0f ms", c.p95, maxWindowMilliseconds), c.slowest, against("%.0f MB", c.megabytes, megabytes))
	}
	table(*viewed, "overview against the read loop | "+header, func(shape string) string {
		path, _ := traceOf(shape, 100)
		loop, c := tool("readloop", path).run(), view(path)
		return against("%.2f", c.overview/loop.seconds, maxOverviewRatio) + " | " + row(c, maxViewMegabytes)
	})
	table(*viewedLarge, "at 1 GB: "+header, func(shape string) string {
		path, _ := traceOf(shape, 1000)
		return row(view(path), maxLargeViewMegabytes)
	})
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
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
	args := tool("goscope", "view", "-no-browser", path).args
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stderr = os.Stderr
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
	for range windows {
		length := whole * math.Pow(1e4/whole, random.Float64())
		from := random.Float64() * (whole - length)
		window := fmt.Sprintf("from=%.0f&to=%.0f", from, from+length)
		ids := append([]string{"goroutines", "heap", "gc", "pauses"}, progress.Index.Processors[:min(8, len(progress.Index.Processors))]...)
		start := time.Now()
		for i := 0; i < len(report.Groups) && len(ids) < screenful; i++ {
			var found struct{ Items []struct{ ID uint64 } }
			get(fmt.Sprintf("%sitems?list=goroutines&limit=%d&name=%s&%s", api, screenful-len(ids), url.QueryEscape(report.Groups[i].Name), window), &found)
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
	c.megabytes = float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6
	return c
}
