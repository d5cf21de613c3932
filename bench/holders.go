//go:build linux

package main

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"time"
)

const maxHoldersSeconds, maxHoldersMegabytes = 15, 1000

var heaps = flag.String("heaps", "cache,graph", "shapes of a heap of 1 GB to find the holders of")

func holdersTable() { table(*heaps, findHolders, "heap", "pause", "in all", "goscope's memory") }

// startHeap returns once the heap is built.
func startHeap(cmd *exec.Cmd) time.Time {
	out, err := cmd.StdoutPipe()
	check(err)
	check(cmd.Start())
	var nanoseconds int64
	_, err = fmt.Fscan(bufio.NewReader(out), &nanoseconds)
	check(err)
	return time.Unix(0, nanoseconds)
}

func findHolders(shape string) []string {
	recording := filepath.Join(*dir, "bigheap-"+shape)
	check(os.RemoveAll(recording))
	cmd := tool("goscope", "run", "-o", recording, "-profilers", "heap,holders", "./bench/bigheap", shape).prepare()
	cmd.Stderr = nil
	built := startHeap(cmd)
	megabytes := ownPeakMegabytes(cmd.Process.Pid)
	check(cmd.Wait())
	took := time.Since(built)

	var report struct {
		Memory struct {
			Snapshot struct {
				Pause          time.Duration `json:"pause_ns"`
				Bytes, Objects float64
			}
			Holders []struct{ Path string }
		}
	}
	out, err := tool("goscope", "report", "-json", recording).prepare().Output()
	check(err)
	check(json.Unmarshal(out, &report))
	if holders := report.Memory.Holders; len(holders) == 0 || holders[0].Path != "main."+shape {
		log.Fatalf("the holders of the %s are %v", shape, holders)
	}
	s := report.Memory.Snapshot
	return []string{
		fmt.Sprintf("%.2f GB in %.1f million objects", s.Bytes/1e9, s.Objects/1e6),
		fmt.Sprintf("%.1f s", s.Pause.Seconds()), against("%.1f s", took.Seconds(), maxHoldersSeconds),
		against("%.0f MB", megabytes, maxHoldersMegabytes),
	}
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+)`)

// ownPeakMegabytes watches a process until it ends. What wait reports would be the peak of its child, the program.
func ownPeakMegabytes(pid int) (peak float64) {
	for ; ; time.Sleep(10 * time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		match := highWaterMark.FindSubmatch(status)
		if match == nil {
			return peak
		}
		kibibytes, _ := strconv.ParseFloat(string(match[1]), 64) // they are digits
		peak = kibibytes * 1024 / 1e6
	}
}
