package dump

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/stack"
)

// ErrNotDump says that some text has no goroutine in it.
var ErrNotDump = errors.New("it holds no goroutine dump")

// pprofLimit is the size at which runtime/pprof cuts a dump, without any mark.
const pprofLimit = 64 << 20

// cutMark ends a rewritten dump whose original was cut.
const cutMark = "(the other goroutines were cut off)"

const lostHeader = "a goroutine has lost its first line"

// parser picks tracebacks out of text, and skips whatever else is there.
type parser struct {
	names map[string]string // cleaned, by the text that was read
	field []byte            // of a log's records, in which the last header was
	// hasSuffix says that a log's columns follow the text.
	hasSuffix bool

	traceback traceback
	counted   []countedStack // of a goroutine profile with debug=1
	// otherProfile says that the lines are those of a profile that looks like it.
	otherProfile bool

	// A log may hold several dumps.
	current    grouper
	last, best *Dump
	dumps      int
	nextCause  string
	nextTests  []Test
	// sinceStray counts down the lines after a frame that belongs to no goroutine.
	sinceStray int
	// breaksOff says that the last line looks like the beginning of one of a dump's.
	breaksOff bool
}

// Parse reads the output of a panic, SIGQUIT or runtime.Stack, a goroutine profile with debug=1 or 2,
// or the goroutines that Delve or Ginkgo print, also from the middle of a log.
func Parse(r io.Reader) (*Dump, error) {
	p := &parser{names: map[string]string{}}
	inOrder := &orderer{parser: p}
	joined := &joiner{visit: inOrder.line}
	text := &unwrapper{in: r, visit: joined.line}
	if err := text.readAll(); err != nil {
		return nil, err
	}
	joined.flush()
	inOrder.flush()
	// runtime.Stack stops at the end of its buffer, which has a round size.
	isRound := text.size%1024 == 0 || text.size%1000 == 0
	switch {
	case text.size == pprofLimit && !p.current.isCounted:
		p.current.cut = fmt.Sprintf("Go stops writing one at %d MiB", pprofLimit>>20)
		p.traceback.isOpen = false // what there is of the last goroutine would pass for a stack of its own
	case text.endsInLine && !inOrder.reversed && (isRound || p.breaksOff || p.traceback.isUnfinished()):
		p.current.cut = "it ends in the middle of a line"
	}
	p.endDump()
	if p.best == nil {
		return nil, ErrNotDump
	}
	if used := len(p.best.Series()); p.dumps > used {
		which := "this is the last of the largest"
		if used > 1 {
			which = fmt.Sprintf("these are %d of one process", used)
		}
		p.best.Warnings = append(p.best.Warnings, fmt.Sprintf(
			"the text holds %s goroutine dumps; %s, and the others are left out", units.Count(p.dumps), which))
	}
	return p.best, nil
}

func (p *parser) name(text []byte) string {
	name, ok := p.names[string(text)]
	if !ok {
		name = plaintext.Clean(string(text))
		p.names[string(text)] = name
	}
	return name
}

func (p *parser) endDump() {
	p.endGoroutine()
	p.endCounted()
	if p.current.total > 0 || p.current.leaked { // no leak is a result too
		d := p.current.dump()
		p.dumps++
		if p.last != nil && d.Follows(p.last) {
			d.Earlier = p.last
		}
		if p.best == nil || d.Earlier == p.best && !d.Cut || d.Goroutines >= p.best.Goroutines {
			p.best = d
		}
		if d.Goroutines > 1 { // a single one is a panic that was recovered
			p.last = d
		}
	}
	p.current = grouper{}
}

var (
	cause       = regexp.MustCompile(`(^|[\s\]|,:=]|\dZ?)((panic|panic serving \S+|fatal error|SIG[A-Z]+): .{1,200})`)
	runningTest = regexp.MustCompile(`(\S+) \((\d\w*s)\)`)
	delveTotal  = regexp.MustCompile(`\[(\d{1,9}) goroutines\]$`)
)

func (p *parser) line(field, line []byte) {
	if len(line) == 0 {
		return
	}
	p.breaksOff = false
	h := findHeader(line)
	own, isOwn := p.inField(field, line)
	switch {
	case h.id != nil:
		p.field, p.hasSuffix = append(p.field[:0], field...), p.hasSuffix || h.hasSuffix
		p.beginGoroutine(h)
	case isOwn && !p.current.isCounted && p.tracebackLine(own):
	case p.countedLine(line):
	default:
		p.otherLine(line)
	}
}

// inField returns what a line has of the field in which the last header was.
func (p *parser) inField(field, line []byte) (own []byte, ok bool) {
	if len(p.field) == 0 || len(field) > 0 {
		return line, len(p.field) == 0 || bytes.Equal(field, p.field)
	}
	// A value that needs no quotes stays among the other pairs of its record.
	if _, value, ok := bytes.Cut(line, append(p.field, '=')); ok {
		return firstWord(value), len(value) > 0
	}
	return line, !bytes.Contains(line, []byte("=")) || bytes.Contains(line, []byte(" fp="))
}

func (p *parser) otherLine(line []byte) {
	const word = "goroutine"
	last := lastWord(bytes.TrimRight(line, " "+digits))
	p.breaksOff = len(last) > 0 && string(last) == word[:min(len(last), len(word))]
	switch {
	case string(line) == cutMark:
		p.current.cut = "it was so when it was exported"
	case bytes.Contains(line, []byte("[signal SIG")): // a detail of the panic above it
	case bytes.Contains(line, []byte("panic")) && cause.Match(line),
		bytes.Contains(line, []byte("fatal error: ")) && cause.Match(line),
		bytes.Contains(line, []byte("SIG")) && cause.Match(line):
		p.nextCause, p.nextTests = plaintext.Clean(string(cause.FindSubmatch(line)[2])), nil
		p.sinceStray = 0
	case strings.HasPrefix(p.nextCause, testTimeout):
		if match := runningTest.FindSubmatch(line); match != nil {
			ran, _ := time.ParseDuration(string(match[2]))
			name := match[1][max(0, bytes.Index(match[1], []byte("Test"))):] // after a prefix that touches it
			ran = max(ran, time.Millisecond)                                 // it is rounded to seconds
			p.nextTests = append(p.nextTests, Test{p.name(name), ran})
		}
	case bytes.HasSuffix(line, []byte(" goroutines]")) && p.traceback.dialect == byDelve:
		if match := delveTotal.FindSubmatch(line); match != nil {
			p.current.stated, _ = strconv.ParseInt(string(match[1]), 10, 64)
		}
	}
}

func (p *parser) beginGoroutine(h header) {
	id, _ := strconv.ParseUint(string(h.id), 10, 64)
	// The runtime prints a cause before a dump's first goroutine, and no goroutine twice.
	// Lines of a log inside a dump may look like a cause, so a crash must begin as the runtime's do.
	crashed := p.nextCause != "" &&
		(id == 0 || string(h.state) == "running" || strings.HasPrefix(p.nextCause, allAsleep))
	p.endGoroutine()
	if p.current.isCounted || p.current.ids[id] || crashed && p.current.total > 0 {
		p.endDump()
	}
	if p.current.total == 0 && p.current.cause == "" {
		p.current.cause, p.current.tests = p.nextCause, p.nextTests
	}
	if p.sinceStray > 0 {
		p.current.cut = "it begins in the middle of a goroutine"
		if p.current.total > 0 {
			p.current.cut = lostHeader
		}
	}
	p.nextCause, p.nextTests, p.sinceStray = "", nil, 0
	p.traceback.begin(h, id, p.name(h.state))
	if h.dialect == byDelve {
		number, _ := strconv.ParseInt(string(h.place[2]), 10, 32)
		p.traceback.place = stack.Frame{Func: p.name(h.place[0]), File: p.name(h.place[1]), Line: number}
	}
}
