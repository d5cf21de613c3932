package tracetest

import (
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Stack is a call stack, innermost first, as in "time.Sleep < main.work:12".
type Stack string

const (
	noThread    = ^uint64(0)
	timerThread = uint64(1 << 20)
	// startTick keeps clear of 0, which Go's own reader takes for "unset".
	startTick = 1000
)

// writer lays out events as the text of a trace of format 1.26, with a tick of one nanosecond.
type writer struct {
	now        time.Duration
	wallOffset time.Duration
	text       strings.Builder
	generation int
	start      time.Duration
	sequence   time.Duration // keeps the steps of one instant in order
	events     map[uint64][]timedLine
	samples    []string
	strings    []string
	stacks     []Stack
}

type timedLine struct {
	tick       time.Duration
	name, args string
}

func newWriter() writer { return writer{generation: 1, events: map[uint64][]timedLine{}} }

func (w *writer) tick() time.Duration {
	w.sequence = max(w.sequence+1, w.now)
	return startTick + w.sequence
}

func intern[T ~string](table *[]T, value T) int {
	if value != "" && !slices.Contains(*table, value) {
		*table = append(*table, value)
	}
	return slices.Index(*table, value) + 1
}

func (w *writer) format(args ...any) string {
	var text []byte
	for _, arg := range args {
		switch v := arg.(type) {
		case string:
			arg = intern(&w.strings, v)
		case Stack:
			arg = intern(&w.stacks, v)
		}
		text = fmt.Appendf(text, " %d", arg)
	}
	return string(text)
}

func (w *writer) event(thread uint64, name string, args ...any) {
	w.events[thread] = append(w.events[thread], timedLine{w.tick(), name, w.format(args...)})
}

func (w *writer) sample(thread, proc uint64, g G, stack Stack) {
	w.samples = append(w.samples, "CPUSample"+w.format(w.tick(), thread, proc, g, stack))
}

func (w *writer) endGeneration() {
	const perBatch = 50
	if w.generation == 1 {
		w.text.WriteString("Trace Go1.26\n")
	}
	batches := func(thread uint64, opening string, lines []string) {
		for chunk := range slices.Chunk(lines, perBatch) {
			fmt.Fprintf(&w.text, "EventBatch %d %d %d\n%s\n%s\n", w.generation, thread, startTick+w.start, opening,
				strings.Join(chunk, "\n"))
		}
	}
	wall := time.Unix(1700000000, 0).Add(w.wallOffset)
	batches(noThread, "Sync", []string{"Frequency 1000000000",
		fmt.Sprintf("ClockSnapshot 0 %d %d %d", w.start, wall.Unix(), wall.Nanosecond())})
	for _, thread := range slices.Sorted(maps.Keys(w.events)) {
		var lines []string
		var previous time.Duration
		for i, e := range w.events[thread] {
			if i%perBatch == 0 {
				previous = startTick + w.start
			}
			lines = append(lines, fmt.Sprintf("%s %d%s", e.name, e.tick-previous, e.args))
			previous = e.tick
		}
		batches(thread, "", lines)
	}
	batches(noThread, "CPUSamples", w.samples)
	var stacks, texts []string
	for i, stack := range w.stacks {
		stacks = append(stacks, w.stackEntry(i+1, stack))
	}
	for i, text := range w.strings {
		texts = append(texts, fmt.Sprintf("String %d\ndata=%q", i+1, text))
	}
	batches(noThread, "Stacks", stacks)
	batches(noThread, "Strings", texts)
	w.text.WriteString("EndOfGeneration\n")
	w.generation++
	w.start = w.tick() - startTick
	w.events, w.samples, w.strings, w.stacks = map[uint64][]timedLine{}, nil, nil, nil
}

func (w *writer) stackEntry(id int, stack Stack) string {
	frames := strings.Split(string(stack), " < ")
	entry := "Stack" + w.format(id, len(frames))
	for _, frame := range frames {
		function, lineText, _ := strings.Cut(frame, ":")
		line, _ := strconv.Atoi(lineText) // 0 if there is none
		file, _, _ := strings.Cut(function, ".")
		entry += "\n" + w.format(crc32.ChecksumIEEE([]byte(frame)), function, file+".go", line)
	}
	return entry
}
