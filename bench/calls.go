//go:build linux

package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const maxCallNanos = 80

var withCalls = flag.Bool("calls", true, "measure the tracing profiler's cost for a call")

func callsTable() {
	if !*withCalls {
		return
	}
	recording := filepath.Join(*dir, "callcost")
	check(os.RemoveAll(recording))
	out, err := exec.Command(filepath.Join(*dir, "goscope"), "run", "-o", recording,
		"-calls", "main", "-calls-func", "probed", "./bench/callcost").Output()
	if err != nil {
		log.Fatalf("bench/callcost: %v", err)
	}
	fmt.Print("\n| goroutines | a traced call | a runtime/trace region |\n|---|---|---|\n")
	for line := range strings.Lines(string(out)) {
		var goroutines, call, region float64
		_, err := fmt.Sscan(line, &goroutines, &call, &region)
		check(err)
		fmt.Printf("| %.0f | %s | %.0f ns |\n", goroutines, against("%.0f ns", call, maxCallNanos), region)
	}
}
