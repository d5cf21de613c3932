package perf

import (
	"bytes"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/base/plaintext"
)

// header is the line that begins a sample, or that tells of another record.
type header struct {
	thread
	time   time.Duration
	period int64 // 0 if it is not printed
	event  string
	rest   string
}

// A thread's name may hold spaces and digits, so the time anchors the line.
var headerLine = regexp.MustCompile(`^\s*(.*?)\s+(?:(-?\d{1,10})/)?(-?\d{1,10})\s+` +
	`(?:\[-?\d+\]\s+)?(?:[KUHGgMES]+\s+)?` +
	`(\d{1,9})\.(\d{1,9}):(?:\s+(\d{1,15})(?:\s|$))?(?:\s*(\S+):(?:\s|$))?(.*)$`)

func parseHeader(line string) (h header, ok bool) {
	m := headerLine.FindStringSubmatch(line)
	if m == nil {
		return h, false
	}
	number := func(digits string) int64 {
		n, _ := strconv.ParseInt(digits, 10, 64) // the pattern bounds them, and none is 0
		return n
	}
	h = header{thread{m[1], unknownPID, int(number(m[3]))}, 0, number(m[6]), m[7], m[8]}
	if m[2] != "" {
		h.pid = int(number(m[2]))
	}
	h.time = time.Duration(number(m[4]))*time.Second + time.Duration(number((m[5] + "00000000")[:9]))
	// With neither a period nor an event, an address of decimal digits is next.
	if h.event == "" && m[6] != "" && strings.TrimSpace(h.rest) != "" && !strings.HasPrefix(h.rest, " ") {
		h.period, h.rest = 0, "  "+m[6]+" "+h.rest
	}
	return h, true
}

const recordPrefix = "PERF_RECORD_"

// isSample is false for the lines that perf's --show options add, and for
// the zeros that it reads past the end of a cut file.
func (h header) isSample() bool {
	return (h.time != 0 || h.tid != 0) && !strings.HasPrefix(h.event, recordPrefix) &&
		!strings.HasPrefix(strings.TrimSpace(h.rest), recordPrefix)
}

// lastAddress finds an address padded to 16 places, after whatever fields come before it.
var lastAddress = regexp.MustCompile(`^(?:.*\s)?((?:[0-9a-f]{16}|\s[0-9a-f]+) \S.*\))\s*$`)

// ownFrame returns the frame on the line itself, which a sample has if it has no call graph.
func (h header) ownFrame() (rawFrame, bool) {
	if m := lastAddress.FindStringSubmatch(h.rest); m != nil {
		return parseFrame(m[1])
	}
	if !strings.HasPrefix(h.rest, " ") { // a tracepoint's own text
		return rawFrame{}, false
	}
	return parseFrame(h.rest)
}

// IsData reports whether an input that begins with head is a perf.data file, of either byte order.
func IsData(head []byte) bool {
	return bytes.HasPrefix(head, []byte("PERFILE2")) || bytes.HasPrefix(head, []byte("2ELIFREP"))
}

var stackLine = regexp.MustCompile(`^\s+[0-9a-f]+ \S.* \(([/\[].*|inlined)\)$`)

// IsScript reports whether an input that begins with head is the text of 'perf script'.
func IsScript(head []byte) bool {
	text, _ := io.ReadAll(plaintext.Decode(bytes.NewReader(head))) // the head may end inside a character
	afterHeader := false
	for line := range strings.Lines(string(text)) {
		line = strings.TrimRight(line, " \r\n")
		h, isHeader := parseHeader(line)
		_, isFrame := parseFrame(line)
		switch {
		case strings.HasPrefix(line, "# captured on"), stackLine.MatchString(line),
			afterHeader && isFrame && line[0] == '\t':
			return true
		case isHeader &&
			(lastAddress.MatchString(h.rest) || h.event != "" && h.period > 0 || isTracepoint.MatchString(h.event)):
			return true
		}
		afterHeader = isHeader
	}
	return false
}

var isTracepoint = regexp.MustCompile(`^[a-z]\w+:\w+$`)
