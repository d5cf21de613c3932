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

// mostFrames is more than any release prints for one goroutine.
const mostFrames = 1024

// pprofLimit is the size at which runtime/pprof cuts a dump, without any mark.
const pprofLimit = 64 << 20

// cutMark ends a rewritten dump whose original had that size.
const cutMark = "(the other goroutines were cut off)"

// parser picks tracebacks out of text, and skips whatever else is there.
type parser struct {
	names map[string]string // cleaned, by the text that was read

	// A log may hold several dumps. The largest is kept.
	current, best    grouper
	cause, bestCause string
	nextCause        string
	ids              map[uint64]bool
	dumps            int
	cut              bool

	open     bool // a goroutine's frames may follow
	group    Group
	labels   string
	function string // waits for its file
	creator  bool
	// prefixWords is how many words a log put before the goroutine's first line.
	prefixWords int
	counted     bool // the dump is a goroutine profile with debug=1
}

// Parse reads the output of a panic, SIGQUIT or runtime.Stack, or a goroutine
// profile with debug=1 or 2, also from the middle of a log.
func Parse(r io.Reader) (*Dump, error) {
	p := &parser{names: map[string]string{}, ids: map[uint64]bool{}}
	size, err := eachLine(r, p.line)
	if err != nil {
		return nil, err
	}
	if size == pprofLimit && !p.counted {
		p.cut, p.open = true, false // what there is of the last goroutine would pass for a stack of its own
	}
	p.endDump()
	if p.dumps == 0 {
		return nil, ErrNotDump
	}
	d := p.best.dump(p.bestCause)
	if p.dumps > 1 {
		d.Warnings = []string{fmt.Sprintf("the text holds %s goroutine dumps; this is the last of the largest",
			units.Count(p.dumps))}
	}
	d.Cut = p.cut
	if d.Cut {
		d.Warnings = append(d.Warnings, fmt.Sprintf("the goroutine dump is cut short: Go stops writing one at %d MiB, "+
			"so it has only the first %s", pprofLimit>>20, units.Plural(p.best.total, "goroutine")))
	}
	return d, nil
}

func (p *parser) name(text []byte) string {
	name, ok := p.names[string(text)]
	if !ok {
		name = plaintext.Clean(string(text))
		p.names[string(text)] = name
	}
	return name
}

func (p *parser) endGoroutine() {
	if p.open {
		if p.counted {
			p.group.State = StateOf(p.group.Stack)
		}
		p.current.add(&p.group, p.labels)
	}
	p.open, p.function, p.creator, p.labels = false, "", false, ""
	p.group = Group{Stack: p.group.Stack[:0], IDs: p.group.IDs[:0]}
}

func (p *parser) endDump() {
	p.endGoroutine()
	if p.current.total > 0 || p.current.leaked { // no leak is a result too
		p.dumps++
		if p.current.total >= p.best.total {
			p.best, p.bestCause = p.current, p.cause
		}
	}
	p.current, p.ids, p.counted, p.cause = grouper{}, map[uint64]bool{}, false, ""
}

var cause = regexp.MustCompile(`(^|\s)((panic|panic serving \S+|fatal error|SIG[A-Z]+): .{1,200})`)

func (p *parser) line(line []byte) {
	switch {
	case len(line) == 0:
		p.function = ""
	case p.function != "" && p.fileLine(line):
	case (bytes.HasSuffix(line, []byte("]:")) || bytes.HasSuffix(line, []byte("}:"))) && p.header(line):
	case p.open && !p.counted && p.functionLine(line):
	case p.counted && p.countedLine(line):
	case bytes.Contains(line, []byte("goroutine profile: total ")),
		bytes.Contains(line, []byte("goroutineleak profile: total ")):
		p.endDump()
		p.counted, p.current.leaked = true, bytes.Contains(line, []byte("goroutineleak "))
	case string(line) == cutMark:
		p.cut = true
	case bytes.Contains(line, []byte("[signal SIG")): // a detail of the panic above it
	case bytes.Contains(line, []byte("panic")) || bytes.Contains(line, []byte("fatal error: ")) ||
		bytes.Contains(line, []byte("SIG")):
		if match := cause.FindSubmatch(line); match != nil {
			p.nextCause = plaintext.Clean(string(match[2]))
		}
	}
}

var header = regexp.MustCompile(`^goroutine (\d+)(?: gp=\S+ m=\S+(?: mp=\S+)?)? ` +
	`\[([^,\]]+?)(?:, (\d+) minutes)?(?:\]| labels:|, )`)

func (p *parser) header(line []byte) bool {
	if bytes.Contains(line, []byte("[originating from goroutine ")) {
		p.endGoroutine()
		return true
	}
	start := bytes.Index(line, []byte("goroutine "))
	if start < 0 {
		return false
	}
	match := header.FindSubmatch(line[start:])
	if match == nil {
		return false
	}
	id, _ := strconv.ParseUint(string(match[1]), 10, 64)
	// The runtime prints a cause before a dump's first goroutine, and no goroutine twice.
	// Lines of a log inside a dump may look like a cause, so a crash must begin as the runtime's do.
	crashed := p.nextCause != "" &&
		(id == 0 || string(match[2]) == "running" || strings.HasPrefix(p.nextCause, "fatal error: all goroutines"))
	p.endGoroutine()
	if p.counted || p.ids[id] || crashed && p.current.total > 0 {
		p.endDump()
	}
	if p.current.total == 0 && p.cause == "" {
		p.cause = p.nextCause
	}
	p.nextCause = ""
	if id == 0 { // a thread's own stack
		return true
	}
	minutes, _ := strconv.ParseUint(string(match[3]), 10, 24) // absent under a minute
	p.ids[id], p.open, p.prefixWords = true, true, len(bytes.Fields(line[:start]))
	p.group.Count, p.group.IDs, p.group.LongestWait = 1, append(p.group.IDs, id), time.Duration(minutes)*time.Minute
	p.group.State = strings.TrimSuffix(p.name(match[2]), " (scan)")
	// Go 1.26 prints labels inside the brackets, and later releases after them.
	if brace := bytes.IndexByte(line[start:], '{'); brace >= 0 {
		p.labels = string(line[start+brace:])
	}
	return true
}

func lastWord(text []byte) []byte { return text[bytes.LastIndexAny(text, " \t")+1:] }

func (p *parser) functionLine(line []byte) bool {
	if line[len(line)-1] == ')' {
		open := bytes.LastIndexByte(line, '(')
		if open <= 0 || len(bytes.Trim(line[open+1:len(line)-1], "0123456789abcdefx{}?,._ ")) > 0 {
			return false
		}
		name := lastWord(line[:open])
		if string(name) == "panic" {
			name = []byte("runtime.gopanic")
		}
		if !bytes.ContainsRune(name, '.') {
			return false
		}
		p.function = p.name(name)
		return true
	}
	if _, rest, ok := bytes.Cut(line, []byte("created by ")); ok {
		name, _, _ := bytes.Cut(rest, []byte(" "))
		p.function, p.creator = p.name(name), true
		return true
	}
	elided := bytes.HasSuffix(line, []byte(" frames elided..."))
	p.group.Truncated = p.group.Truncated || elided
	return elided
}

// fileLine reads "\t/src/main.go:12 +0x1c fp=0x1 sp=0x2 pc=0x3".
func (p *parser) fileLine(line []byte) bool {
	colon := bytes.LastIndexByte(line, ':')
	digits, rest, _ := bytes.Cut(line[colon+1:], []byte(" "))
	number, err := strconv.ParseInt(string(digits), 10, 32)
	if colon < 0 || err != nil ||
		len(rest) > 0 && !bytes.HasPrefix(rest, []byte("+0x")) && !bytes.HasPrefix(rest, []byte("fp=")) {
		return false
	}
	frame := stack.Frame{Func: p.function, File: p.name(p.path(line[:colon])), Line: number}
	p.function = ""
	if p.creator {
		p.group.CreatedBy = frame
		p.endGoroutine()
	} else if len(p.group.Stack) < mostFrames {
		p.group.Stack = append(p.group.Stack, frame)
	}
	return true
}

// path takes away the indentation and a log's prefix. A path may have spaces.
func (p *parser) path(text []byte) []byte {
	if tab := bytes.LastIndexByte(text, '\t'); tab >= 0 {
		return text[tab+1:]
	}
	if _, after, ok := bytes.Cut(text, []byte("#011")); ok { // a tab, to syslog
		return after
	}
	if !bytes.HasPrefix(text, []byte(" ")) {
		for range p.prefixWords {
			if _, after, ok := bytes.Cut(bytes.TrimLeft(text, " "), []byte(" ")); ok {
				text = after
			}
		}
	}
	return bytes.TrimLeft(text, " ")
}

var (
	countedHeader = regexp.MustCompile(`(?:^|\s)(\d{1,9}) @(?: 0x[0-9a-f]+)*$`)
	countedFrame  = regexp.MustCompile(`#\s+0x[0-9a-f]+\s+(.+?)\+0x[0-9a-f]+\s+(.+):(\d+)$`)
)

func (p *parser) countedLine(line []byte) bool {
	if match := countedFrame.FindSubmatch(line); match != nil && p.open && len(p.group.Stack) < mostFrames {
		number, _ := strconv.ParseInt(string(match[3]), 10, 32)
		p.group.Stack = append(p.group.Stack, stack.Frame{Func: p.name(match[1]), File: p.name(match[2]), Line: number})
		return true
	}
	if _, labels, ok := bytes.Cut(line, []byte("# labels: ")); ok {
		p.labels = string(labels)
		return true
	}
	match := countedHeader.FindSubmatch(line)
	if match != nil {
		p.endGoroutine()
		p.group.Count, _ = strconv.ParseInt(string(match[1]), 10, 64)
		p.open = true
	}
	return match != nil
}
