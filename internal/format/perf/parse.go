package perf

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/units"
)

const longestLine = 1 << 20

type frameKey struct {
	symbol, file string
	kernel       bool
}

type sampleKey struct {
	event *Event
	thread
	stack string
}

type parser struct {
	*Data
	window  Window
	events  map[string]*Event
	frames  map[frameKey]*frame
	byName  map[frame]*frame
	proofs  map[*frame]bool // of a thread that Go knows
	samples map[sampleKey]*sample

	// The sample being read.
	open   bool
	header header
	stack  []*frame
	key    []byte

	seen, total     int64
	hasComments     bool
	lastFrameIsBare bool // it names no file, though others do
	namesFiles      bool
	strays          int
	firstStray      string
}

// Parse reads the text of 'perf script', and keeps the samples in a window.
func Parse(ctx context.Context, text io.Reader, window Window) (*Data, error) {
	p := &parser{
		Data: &Data{goThreads: map[int]bool{}, goProcesses: map[int]bool{}}, window: window,
		events: map[string]*Event{}, frames: map[frameKey]*frame{}, byName: map[frame]*frame{},
		proofs: map[*frame]bool{}, samples: map[sampleKey]*sample{},
	}
	lines := newScanner(plaintext.Decode(text))
	for n := 0; lines.Scan(); n++ {
		if n%4096 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		p.line(strings.TrimRight(lines.Text(), " \r"))
		if p.total < 0 {
			return nil, errors.New("the periods of its samples are too large to add up")
		}
	}
	return p.finish(lines.Err())
}

func newScanner(text io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(text)
	lines.Buffer(make([]byte, 64<<10), longestLine)
	return lines
}

func (p *parser) line(line string) {
	if line == "" {
		p.endSample()
		return
	}
	if line == "#" || strings.HasPrefix(line, "# ") {
		p.hasComments = true
		p.Monotonic = p.Monotonic || strings.HasPrefix(line, "# clockid: monotonic (1)")
		return
	}
	if line[0] != '\t' {
		if h, ok := parseHeader(line); ok {
			p.endSample()
			p.begin(h)
			return
		}
	}
	indented := line[0] == '\t' || line[0] == ' '
	if f, ok := parseFrame(line); ok && p.open && indented {
		p.push(f)
	} else if !p.open || !indented { // else it is a source line, or the like
		p.strays++
		if p.strays == 1 {
			p.firstStray = line
		}
	}
}

func (p *parser) begin(h header) {
	p.open, p.header, p.stack = h.isSample(), h, p.stack[:0]
	if p.open {
		return
	}
	if count, ok := strings.CutPrefix(strings.TrimSpace(h.rest), recordPrefix+"LOST lost "); ok {
		lost, _ := strconv.ParseInt(count, 10, 48)
		p.Lost += max(1, lost)
	}
}

func (p *parser) push(raw rawFrame) {
	p.lastFrameIsBare, p.namesFiles = p.namesFiles && raw.file == "", p.namesFiles || raw.file != ""
	var callee *frame
	if len(p.stack) > 0 {
		callee = p.stack[len(p.stack)-1]
	}
	// Without frame pointers, perf takes any number for a caller's address.
	key := frameKey{raw.symbol, raw.file, raw.inKernel() && (callee == nil || callee.code == kernelCode)}
	f := p.frames[key]
	if f == nil {
		identity := identify(key.symbol, key.file, key.kernel)
		f = p.byName[identity]
		if f == nil {
			f = &frame{len(p.byName), identity.name, identity.code, identity.named}
			p.byName[identity], p.proofs[f] = f, f.provesGoThread()
		}
		p.frames[key] = f
	}
	if f.named || f != callee {
		p.stack = append(p.stack, f)
	}
}

func (p *parser) endSample() {
	if !p.open {
		return
	}
	h := &p.header
	e := p.event(h)
	e.hasCallers = e.hasCallers || len(p.stack) > 1
	if len(p.stack) == 0 {
		if f, ok := h.ownFrame(); ok {
			p.push(f)
		}
	}
	p.open, p.key = false, p.key[:0]
	p.seen++
	if p.seen == 1 {
		p.First = h.time
	}
	p.First, p.Last = min(p.First, h.time), max(p.Last, h.time)
	for _, f := range p.stack {
		p.key = binary.AppendUvarint(p.key, uint64(f.id))
		if !p.goThreads[h.tid] && p.proofs[f] {
			if len(p.goThreads) == 0 {
				p.firstGoPID = h.pid
			}
			p.goThreads[h.tid], p.goProcesses[h.pid] = true, true
		}
	}
	isSnapshot := func(f *frame) bool { return f.name == "runtime.goscopeSnapshot" }
	if !p.window.holds(h.time) || slices.ContainsFunc(p.stack, isSnapshot) {
		return
	}
	key := sampleKey{e, h.thread, string(p.key)}
	s := p.samples[key]
	if s == nil {
		s = &sample{thread: thread{plaintext.Clean(h.name), h.pid, h.tid}, stack: slices.Clone(p.stack)}
		p.samples[key], e.samples = s, append(e.samples, s)
	}
	value := int64(1)
	if e.weighted {
		value = h.period
	}
	s.value, s.count, p.total = s.value+value, s.count+1, p.total+value
}

func (p *parser) event(h *header) *Event {
	if e := p.events[h.event]; e != nil {
		return e
	}
	name := onAnyCore(h.event)
	e := p.events[name]
	if e == nil {
		e = &Event{Name: cmp.Or(plaintext.Clean(name), "events"), weighted: h.period > 0}
		p.Events = append(p.Events, e)
	}
	p.events[h.event], p.events[name] = e, e
	return e
}

func (p *parser) finish(readErr error) (*Data, error) {
	if errors.Is(readErr, bufio.ErrTooLong) {
		readErr = fmt.Errorf("a line is longer than the limit of %d MiB", longestLine>>20)
	}
	if readErr == nil && p.open && p.lastFrameIsBare {
		readErr = errors.New("the text is cut short")
	}
	if readErr == nil {
		p.endSample()
	}
	switch {
	case p.seen == 0 && readErr != nil:
		return nil, readErr
	case p.seen == 0 && (p.strays > 0 || !p.hasComments):
		return nil, errors.New("no line begins a perf sample with a thread's name, its id and a time\n" +
			"Run 'perf script' with its default fields")
	case readErr != nil:
		p.Cut = true
		p.warnf("only the first %s of perf could be read: %v", units.Plural(p.seen, "sample"), readErr)
	}
	if p.strays > 0 {
		p.warnf("left out %s that perf's samples do not have, such as %s", units.Plural(p.strays, "line"),
			plaintext.Quote([]byte(p.firstStray)))
	}
	if p.Lost > 0 {
		p.warnf("perf lost %s beside the %s that it kept (%s), so its figures are too low; "+
			"record at a lower rate, or fewer events",
			units.Plural(p.Lost, "sample"), units.Count(p.seen), units.Share(p.Lost, p.Lost+p.seen))
	}
	p.duration = p.Last - p.First
	if p.window != (Window{}) {
		p.duration = p.window.To - p.window.From
	}
	slices.SortStableFunc(p.Events, func(a, b *Event) int {
		return cmp.Or(a.rank()-b.rank(), strings.Compare(a.Name, b.Name))
	})
	return p.Data, nil
}

func (p *parser) warnf(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}
