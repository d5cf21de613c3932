package dump

import (
	"bytes"
	"regexp"
	"strconv"
	"unicode"
)

// The functions here find the parts of one line. Any line may follow a log's prefix, and may be cut at its end.

// cutMarks are what pagers and editors put where they cut a line.
const cutMarks = ">…$"

// dialect is who printed a goroutine.
type dialect uint8

const (
	byRuntime dialect = iota
	byGinkgo
	byDelve
)

// header is a goroutine's first line. Without an id, the line is none.
type header struct {
	prefix, id, state, minutes, labels []byte
	dialect                            dialect
	// place is the function, file and line that Delve puts there.
	place [3][]byte
	// isLocked says that it is locked to a thread, and hasSuffix that a log's columns follow.
	isLocked, hasSuffix bool
}

// Delve follows a state with the time at which it began.
var delveHeader = regexp.MustCompile(`^ - (?:User|Runtime|Go|Start): (?:(.+?):(\d+) (\S+) \()?` +
	`.*?(?:\) \[(.+?)(?: \d\S*)?\])?$`)

const digits = "0123456789"

// mostTries bounds the places at which a line is tried, so that a long one takes no quadratic time.
const mostTries = 4

func findHeader(line []byte) header {
	const word = "oroutine " // Delve writes it with a capital
	start := 0
	for range mostTries {
		next := bytes.Index(line[start:], []byte(word))
		if next < 0 {
			break
		}
		start += next
		if start > 0 && !bytes.HasSuffix(line[:start], []byte(" in g")) {
			if h := parseHeader(line[start+len(word):]); h.id != nil {
				h.prefix = line[:start-1]
				return h
			}
		}
		start++
	}
	return header{}
}

// parseHeader reads what follows the word in "goroutine 7 gp=0x1 m=nil [select, 3 minutes, locked to thread]:".
func parseHeader(text []byte) (h header) {
	rest := bytes.TrimLeft(text, digits)
	h.id, rest = text[:len(text)-len(rest)], bytes.TrimRight(rest, cutMarks)
	before, inside, hasBracket := bytes.Cut(rest, []byte("["))
	switch {
	case len(h.id) == 0:
		return header{}
	case bytes.HasPrefix(rest, []byte(" gp=")), hasBracket && string(before) == " ":
	case delveHeader.Match(rest):
		match := delveHeader.FindSubmatch(rest)
		return header{id: h.id, state: match[4], place: [3][]byte{match[3], match[1], match[2]}, dialect: byDelve}
	default:
		return header{}
	}
	inside, _, hasLabels := bytes.Cut(inside, []byte(" labels:"))
	inside, _, isClosed := bytes.Cut(inside, []byte("]"))
	state, details, hasDetails := bytes.Cut(inside, []byte(","))
	h.state = bytes.TrimSuffix(state, []byte(" (scan)"))
	h.isLocked = bytes.Contains(details, []byte("locked to thread"))
	if minutes, _, ok := bytes.Cut(details, []byte(" m")); ok {
		h.minutes = lastWord(minutes)
	}
	switch {
	case bytes.HasSuffix(rest, []byte("]:")), bytes.HasSuffix(rest, []byte("}:")):
	case !hasLabels && !isClosed && !hasDetails:
		h.state = nil // it is cut
	case !knownState.Match(h.state):
		return header{}
	case bytes.Contains(rest, []byte("]:")):
		h.hasSuffix = true
	case bytes.HasSuffix(rest, []byte("]")):
		h.dialect = byGinkgo
	}
	// Go 1.26 prints labels inside the brackets, and later releases after them.
	if brace := bytes.IndexByte(rest, '{'); brace >= 0 && !h.hasSuffix {
		h.labels = rest[brace:]
	}
	return h
}

// call is a line such as "main.(*T).f(0x1, {0x2, 0x3})". Without a name, the line is none.
type call struct {
	prefix, name, args []byte
	isCut              bool
}

var isInArgs = func() (is [256]bool) {
	for _, c := range "0123456789abcdefx{}?,._ " {
		is[c] = true
	}
	return is
}()

func findCall(line []byte, hasSuffix bool) call {
	end := len(line)
	for range mostTries {
		open := bytes.LastIndexByte(line[:end], '(')
		if open <= 0 {
			return call{}
		}
		closing := open + 1
		for closing < end && isInArgs[line[closing]] {
			closing++
		}
		c, rest := findName(line[:open]), line[closing:]
		c.args = line[open+1 : closing]
		// systemctl cuts out the middle.
		c.isCut = len(rest) == 0 || string(rest) == ">" || string(rest) == "$" || bytes.HasPrefix(rest, []byte("…"))
		if c.name != nil && (c.isCut || rest[0] == ')' && (len(rest) == 1 || hasSuffix)) {
			return c
		} else if !hasSuffix {
			return call{}
		}
		end = open
	}
	return call{}
}

var isInName = func() (is [256]bool) {
	for c := range is {
		is[c] = c >= 0x80 || unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c)) ||
			bytes.ContainsRune([]byte("._/()*%-~+"), rune(c))
	}
	return is
}()

// nameStart returns from where on some text could be a function's name.
func nameStart(text []byte) int {
	const typeArguments = "[...]"
	start := len(text)
	for start > 0 {
		if c := text[start-1]; c == ']' && bytes.HasSuffix(text[:start], []byte(typeArguments)) {
			start -= len(typeArguments)
		} else if isInName[c] {
			start--
		} else {
			break
		}
	}
	return start
}

// findName takes the function's name with which some text ends.
func findName(text []byte) call {
	start := nameStart(text)
	name := text[start:]
	if !bytes.HasSuffix(name, []byte("panic")) && bytes.IndexByte(name, '.') <= 0 ||
		bytes.HasSuffix(name, []byte(".")) {
		return call{}
	}
	return call{prefix: text[:start], name: name}
}

// firstArgument returns 0 unless that is an address of which the runtime is sure.
func (c call) firstArgument() uint64 {
	const lowestAddress = 1 << 16
	text, _, more := bytes.Cut(c.args, []byte(","))
	if bytes.HasSuffix(text, []byte("?")) || !bytes.HasPrefix(text, []byte("0x")) || c.isCut && !more {
		return 0
	}
	address, err := strconv.ParseUint(string(text[2:]), 16, 64)
	if err != nil || address < lowestAddress {
		return 0
	}
	return address
}

// location is a line such as "\t/src/main.go:12 +0x1c fp=0x1 sp=0x2 pc=0x3". Without a path, the line is none.
type location struct {
	path      []byte // with its prefix
	line      int64
	hasOffset bool
}

func findFile(line []byte, hasSuffix bool) location {
	for end := len(line); ; {
		colon := bytes.LastIndexByte(line[:end], ':')
		if colon < 0 {
			return location{}
		}
		l, after := location{path: line[:colon]}, colon+1
		for ; after < min(len(line), colon+10) && '0' <= line[after] && line[after] <= '9'; after++ {
			l.line = 10*l.line + int64(line[after]-'0')
		}
		rest := line[after:]
		l.hasOffset = bytes.HasPrefix(rest, []byte(" +0x")) || bytes.HasPrefix(rest, []byte(" fp="))
		isCut := !l.hasOffset && len(rest) > 1 && rest[0] == ' ' && len(bytes.TrimLeft(rest, " +0fp"+cutMarks)) == 0
		if after > colon+1 && (l.hasOffset || (len(rest) == 0 || isCut || hasSuffix) && namesFile(l.path)) {
			return l
		} else if !hasSuffix {
			return location{}
		}
		end = colon
	}
}

var sourceFile = regexp.MustCompile(`(\.[a-zA-Z]\w{0,5}|<autogenerated>|\?)$`)

func namesFile(path []byte) bool {
	return bytes.HasSuffix(path, []byte(".go")) || sourceFile.Match(path[max(0, len(path)-16):])
}

// withoutShape takes from the start of text what is like a sample but for its numbers, as timestamps are.
func withoutShape(text, sample []byte) []byte {
	rest := text
	for len(sample) > 0 {
		afterSample, afterText := bytes.TrimLeft(sample, digits), bytes.TrimLeft(rest, digits)
		switch {
		case len(afterSample) < len(sample) && len(afterText) < len(rest):
			sample, rest = afterSample, afterText
		case len(rest) > 0 && rest[0] == sample[0]:
			sample, rest = sample[1:], rest[1:]
		default:
			return text
		}
	}
	return rest
}

func countWords(text []byte) (count int) {
	for range bytes.FieldsSeq(text) {
		count++
	}
	return count
}
