// Package perf reads what Linux perf recorded, from the text of 'perf script', and sums it up.
package perf

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/format/profile"
)

// Data is the samples of a recording, added up by event, thread and stack. It is not changed once it is read.
type Data struct {
	Events []*Event // the main one first; at least one, unless nothing was sampled
	// First and Last are the times of the outermost samples on perf's clock, whatever the window.
	First, Last time.Duration
	// Monotonic says that perf's clock is known to be CLOCK_MONOTONIC, as the Go runtime's is.
	Monotonic bool
	Lost      int64 // records that the kernel had no room for
	Cut       bool  // the file lacks its end
	Warnings  []string

	duration    time.Duration
	goThreads   map[int]bool
	goProcesses map[int]bool
	firstGoPID  int
}

// Event is the samples of one thing that perf counted.
type Event struct {
	Name string // as perf prints it, such as "cpu-clock:u"

	samples    []*sample
	weighted   bool // the samples have periods
	hasCallers bool
}

// unknownPID stands in where the text has only thread ids, as it does by default.
const unknownPID = -2

type thread struct {
	name     string
	pid, tid int
}

type sample struct {
	thread
	stack        []*frame // innermost first; may be empty
	value, count int64
}

// Window is a stretch of perf's clock, without its end. The zero Window is all time.
type Window struct {
	From, To time.Duration
}

func (w Window) holds(t time.Duration) bool { return w == Window{} || w.From <= t && t < w.To }

// eventName splits off the terms and modifiers in "cpu-clock/freq=99/u" or "cycles:ppp".
var eventName = regexp.MustCompile(`^(.+?)(?:/[^/]*=[^/]*/:?([a-zA-Z]*)|([:/])([ukhIGHpPSDWebR]*))?$`)

// onOneKindOfCore matches "cpu_atom/cycles/P", "cpu_core/cycles:u/" and "armv8_cortex_a53/cycles,period=9/".
// It leaves raw codes alone, which mean another thing on each kind.
var onOneKindOfCore = regexp.MustCompile(
	`^(?:cpu_(?:core|atom|lowpower)|armv\d_\w+|apple_\w+_pmu)/([\w.-]+)(?::(\w+))?(?:,([^/]+))?/(\w*)$`)

// onAnyCore names an event as a CPU with one kind of core does. With more, perf splits it into one for each kind.
func onAnyCore(name string) string {
	m := onOneKindOfCore.FindStringSubmatch(name)
	if m == nil {
		return name
	}
	switch base, terms, modifiers := m[1], m[3], m[2]+m[4]; {
	case terms != "":
		return base + "/" + terms + "/" + modifiers
	case modifiers != "":
		return base + ":" + modifiers
	default:
		return base
	}
}

func (e *Event) parts() (base, modifiers string) {
	m := eventName.FindStringSubmatch(e.Name)
	if m[3] == "/" { // as in cpu/cycles/u
		return m[1] + "/", m[4]
	}
	return m[1], m[2] + m[4]
}

func (e *Event) base() string {
	base, _ := e.parts()
	return base
}

// sees reports whether the event was counted in user mode, and in the kernel.
func (e *Event) sees() (user, kernel bool) {
	_, modifiers := e.parts()
	user, kernel = strings.Contains(modifiers, "u"), strings.Contains(modifiers, "k")
	return user || !kernel, kernel || !user
}

func (e *Event) isClock() bool { return e.base() == "cpu-clock" || e.base() == "task-clock" }

// Measure says what the event's values are.
func (e *Event) Measure() profile.Measure {
	switch {
	case !e.weighted:
		return profile.Measure{Name: e.Name, Unit: "samples"}
	case e.isClock():
		return profile.Measure{Name: e.Name, Unit: "nanoseconds"}
	}
	return profile.Measure{Name: e.Name, Unit: "count"}
}

// rank puts first the event that says best where the time went.
func (e *Event) rank() int {
	switch {
	case e.isClock():
		return 0
	case strings.Contains(e.Name, "cycles"):
		return 1
	}
	return 2
}

// Event finds one by its name, which may lack the modifiers, or for "" the main one.
func (d *Data) Event(name string) (*Event, error) {
	if len(d.Events) == 0 {
		return nil, fmt.Errorf("perf took no samples\nRecord for longer, or another event")
	}
	i := slices.IndexFunc(d.Events, func(e *Event) bool { return name == "" || e.Name == name })
	if i < 0 {
		i = slices.IndexFunc(d.Events, func(e *Event) bool { return e.base() == name })
	}
	if i >= 0 {
		return d.Events[i], nil
	}
	var names []string
	for _, e := range d.Events {
		names = append(names, e.Name)
	}
	return nil, fmt.Errorf("perf has no samples of the event %q\nChoose from %s", name, strings.Join(names, ", "))
}
