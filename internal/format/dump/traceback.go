package dump

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/stack"
)

// mostFrames is more than any release prints for one goroutine.
const mostFrames = 1024

// traceback is the goroutine that is being read.
type traceback struct {
	Group
	Goroutine
	labels string
	// isOpen says that frames may follow. Those of a thread's own stack or of an ancestor are skipped.
	isOpen, isSkipped    bool
	dialect              dialect
	isLocked, hasOffsets bool

	// A log's prefix has so many words, of which the last may touch the text.
	prefixWords int
	touching    []byte

	place   stack.Frame // stands in for the stack, if Delve was not asked for that
	pending pendingCall // waits for its file
	lost    int         // frames that lack a line, or a part of one
}

type pendingCall struct {
	name     string
	receiver uint64
	// isSure says that only the log's prefix is before it, so that it is no message that looks like a call.
	isSure, isCreator bool
}

func (t *traceback) begin(h header, id uint64, state string) {
	minutes, _ := strconv.ParseUint(string(h.minutes), 10, 24) // absent under a minute
	*t = traceback{
		Group:     Group{State: state, Stack: t.Stack[:0]},
		Goroutine: Goroutine{ID: id, Wait: time.Duration(minutes) * time.Minute, Receivers: t.Receivers[:0]},
		labels:    string(h.labels), isOpen: id != 0, isSkipped: id == 0,
		dialect: h.dialect, isLocked: h.isLocked,
		prefixWords: countWords(h.prefix), touching: append(t.touching[:0], lastWord(h.prefix)...),
	}
}

// isUnfinished reports whether more must follow. The goroutine of a C thread has no creator.
func (t *traceback) isUnfinished() bool {
	switch {
	case !t.isOpen || t.CreatedBy.Func != "":
		return false
	case t.pending.isSure || len(t.Stack) == 0:
		return t.pending.isSure || t.place.Func == ""
	}
	return t.dialect == byRuntime && !t.isLocked && !isBottom(t.Stack[len(t.Stack)-1].Func)
}

// isBottom reports whether a traceback may end with a function, and name no creator.
func isBottom(function string) bool {
	switch function {
	case "main.main", "runtime.main", "runtime.goexit",
		"runtime.runfinq", "runtime.runFinalizers", "runtime.runCleanups":
		return true
	}
	return strings.Contains(function, ".init") && strings.HasSuffix(strings.TrimRight(function, "."+digits), ".init")
}

func (p *parser) endGoroutine() {
	t := &p.traceback
	if !t.isOpen {
		return
	}
	if len(t.Stack) == 0 && t.pending.name == "" && t.place.Func != "" {
		t.Stack, t.Receivers, t.Truncated = append(t.Stack, t.place), append(t.Receivers, 0), true
	}
	// Tracebacks that people have shortened or written have no offsets.
	p.current.endsEarly = t.isUnfinished() &&
		(t.hasOffsets && p.current.hasCreators || t.pending.isSure || len(t.Stack) == 0)
	t.keepPending()
	if p.current.endsEarly {
		t.lost = max(1, t.lost)
	}
	if t.State == "" || t.dialect == byDelve && StateOf(t.Stack) != "" {
		t.State = StateOf(t.Stack)
	}
	t.isOpen, t.Truncated = false, t.Truncated || t.lost > 0
	p.current.addGoroutine(t)
}

// keepPending adds the frame of a function whose file never came.
func (t *traceback) keepPending() {
	if t.pending.isSure {
		t.addFrame("", 0)
		t.lost++
	}
}

func (t *traceback) addFrame(file string, line int64) {
	frame := stack.Frame{Func: t.pending.name, File: file, Line: line}
	if t.pending.isCreator {
		t.CreatedBy = frame
	} else if len(t.Stack) < mostFrames {
		t.Stack, t.Receivers = append(t.Stack, frame), append(t.Receivers, t.pending.receiver)
	}
	t.pending = pendingCall{}
}

func (p *parser) tracebackLine(line []byte) bool {
	t := &p.traceback
	if file := findFile(line, p.hasSuffix); file.path != nil {
		p.fileLine(file)
		return true
	}
	p.sinceStray--
	switch {
	case bytes.HasSuffix(line, []byte("]:")) && bytes.Contains(line, []byte("[originating from goroutine ")),
		bytes.HasSuffix(line, []byte("runtime stack:")):
		p.endGoroutine()
		t.isSkipped = true
	case !t.isOpen:
		if !t.isSkipped && p.current.total > 0 && bytes.Contains(line, []byte(" in goroutine ")) &&
			bytes.Contains(line, []byte("created by ")) {
			p.current.cut = lostHeader
		}
		return false
	case bytes.HasSuffix(line, []byte(" frames elided...")), bytes.HasSuffix(line, []byte("(truncated)")):
		t.Truncated = true
	case t.dialect == byDelve:
		return p.delveLine(line)
	default:
		return p.functionLine(line)
	}
	return true
}

func (p *parser) fileLine(file location) {
	const nearby = 2
	t := &p.traceback
	switch {
	case t.isOpen && t.pending.name != "":
		t.hasOffsets = t.hasOffsets || file.hasOffset
		t.addFrame(p.name(t.path(file.path)), file.line)
		if t.CreatedBy.Func != "" {
			p.breaksOff = t.hasOffsets && !file.hasOffset
			p.endGoroutine()
		}
	case t.isUnfinished() && (file.hasOffset || countWords(file.path) <= t.prefixWords+1):
		t.lost++
	case file.hasOffset && !t.isSkipped:
		p.sinceStray = nearby
	}
}

// path takes away the indentation and a log's prefix. A path may have spaces.
func (t *traceback) path(text []byte) []byte {
	if _, after, ok := bytes.Cut(text, []byte(" at ")); ok && t.dialect == byDelve {
		return after
	}
	if tab := bytes.LastIndexByte(text, '\t'); tab >= 0 {
		return text[tab+1:]
	}
	for range t.prefixWords - min(1, len(t.touching)) {
		if _, after, ok := bytes.Cut(bytes.TrimSpace(text), []byte(" ")); ok && text[0] != ' ' {
			text = after
		}
	}
	return bytes.TrimSpace(withoutShape(bytes.TrimSpace(text), t.touching))
}

func (p *parser) functionLine(line []byte) bool {
	t := &p.traceback
	c := findCall(line, p.hasSuffix)
	isCreator := c.name == nil
	if isCreator {
		c = t.creatorIn(line)
	}
	if c.name == nil {
		return false
	}
	c.name = withoutShape(c.name, t.touching[nameStart(t.touching):])
	isSure := countWords(c.prefix) <= t.prefixWords
	if string(c.name) == "panic" {
		c.name = []byte("runtime.gopanic")
	}
	if !bytes.ContainsRune(c.name, '.') || !isSure && t.pending.isSure {
		return false
	}
	isAfterMain := t.pending.name == "" && len(t.Stack) > 0 && t.Stack[len(t.Stack)-1].Func == "main.main"
	if isAfterMain && !bytes.HasPrefix(c.name, []byte("runtime.")) {
		if isSure {
			p.endGoroutine()
		}
		return false
	}
	t.keepPending()
	t.pending = pendingCall{name: p.name(c.name), isCreator: isCreator}
	// After the last frame, only a file tells a frame from a message.
	t.pending.isSure = isSure && t.dialect == byRuntime && (isCreator || t.isUnfinished())
	// The first argument of any other function may be the users' data.
	if strings.Contains(t.pending.name, ".(*") || isSemaphore(t.pending.name) {
		t.pending.receiver = c.firstArgument()
	}
	return true
}

func isSemaphore(name string) bool {
	return name == "runtime.semacquire1" || strings.Contains(name, "sync.runtime_Semacquire")
}

// creatorIn reads "created by main.start in goroutine 1", of which Ginkgo leaves out the first two words.
func (t *traceback) creatorIn(line []byte) call {
	text, parent, hasParent := bytes.Cut(line, []byte(" in goroutine "))
	prefix, name, ok := bytes.Cut(text, []byte("created by "))
	if hasParent && (ok || t.dialect == byGinkgo) {
		t.Parent, _ = strconv.ParseUint(string(firstWord(parent)), 10, 64)
	}
	if ok {
		name = firstWord(name)
		if bytes.HasSuffix(name, []byte(">")) || bytes.HasSuffix(name, []byte("…")) {
			t.lost++
		}
		return call{prefix: prefix, name: bytes.TrimRight(name, cutMarks)}
	}
	if c := findName(text); t.dialect == byGinkgo && countWords(c.prefix) <= t.prefixWords+1 {
		return c
	}
	return call{}
}

func firstWord(text []byte) []byte {
	if end := bytes.IndexAny(text, " \t,;|"); end >= 0 {
		return text[:end]
	}
	return text
}

var delveFrame = regexp.MustCompile(`\d +0x[0-9a-f]+ in (\S.*)$`)

func (p *parser) delveLine(line []byte) bool {
	match := delveFrame.FindSubmatch(line)
	if match != nil {
		p.traceback.keepPending()
		p.traceback.pending = pendingCall{name: stack.WithoutTypeArguments(p.name(match[1])), isSure: true}
	}
	return match != nil
}
