package compiler

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goscope/goscope/internal/base/plaintext"
)

type position struct {
	file string // its base name
	line int64
}

// notes are what -gcflags=-m=2 printed for one package.
type notes struct {
	escapes    map[position][]string
	grows      map[position]string // what does not escape, and may yet be too large for the stack
	notInlined map[position]string
}

var (
	noteLine = regexp.MustCompile(`^(.+?\.go):(\d+):(\d+): (.*)$`)
	// An explanation is a heading and the steps that take a value to the heap. Verdicts come later.
	heading    = regexp.MustCompile(`^.* escapes to heap(?: in \S+)?:$`)
	step       = regexp.MustCompile(`^\s+from .* \(([^()]+)\) at (.+):(\d+):\d+$`)
	verdict    = regexp.MustCompile(`^(?:moved to heap: (.+)|(.+) escapes to heap)$`)
	growing    = regexp.MustCompile(`^(append|make\(\[\].*, [^\d\s].*\)) does not escape$`)
	temporary  = regexp.MustCompile(`~[rp]\d+|\.autotmp_\d+`)
	notInlined = regexp.MustCompile(`^cannot inline \S+: (.+)$`)
)

// reasons puts the compiler's commonest last steps into plain words.
var reasons = map[string]string{
	"return":                 "it is returned",
	"call parameter":         "it is passed to a call that may keep it",
	"assign":                 "it is stored in something that outlives the call",
	"too large for stack":    "it is too large for the stack",
	"non-constant size":      "its size is not a constant",
	"send":                   "it is sent on a channel",
	"key of map put":         "it is a key in a map",
	"interface-converted":    "it is put in an interface",
	"struct literal element": "it is put in a struct that escapes",
	"slice-literal-element":  "it is put in a slice that escapes",
	"call argument":          "it is passed to a call that may keep it",
}

// parseNotes skips the files that are not the package's own, which the generics of others bring in.
func parseNotes(output string, isOwn func(file string) bool) *notes {
	n := &notes{map[position][]string{}, map[position]string{}, map[position]string{}}
	why := map[string]string{}   // by file, line and column
	inlined := map[string]bool{} // calls, at which the notes are about the callee
	explaining := ""
	for text := range strings.Lines(output) {
		match := noteLine.FindStringSubmatch(strings.TrimRight(text, "\r\n"))
		if match == nil || !isOwn(match[1]) {
			continue
		}
		line, _ := strconv.ParseInt(match[2], 10, 64)
		at, exact, message := position{filepath.Base(match[1]), line}, strings.Join(match[1:4], ":"), match[4]
		if m := step.FindStringSubmatch(message); m != nil && explaining == exact {
			why[exact] = reasonOf(m[1], filepath.Base(m[2]), m[3], at)
		} else if heading.MatchString(message) {
			explaining = exact
		} else if m := verdict.FindStringSubmatch(message); m != nil {
			n.addEscape(at, m[1]+m[2], why[exact])
		} else if strings.HasPrefix(message, "inlining call to ") {
			inlined[exact], explaining = true, ""
		} else if m := growing.FindStringSubmatch(message); m != nil && !inlined[exact] {
			n.grows[at] = plaintext.Clean(shorten(m[1])) + growsText
		} else if m := notInlined.FindStringSubmatch(message); m != nil && n.notInlined[at] == "" {
			n.notInlined[at] = plaintext.Clean(m[1])
		} else if !strings.HasPrefix(message, " ") {
			explaining = ""
		}
	}
	return n
}

func reasonOf(step, file, line string, at position) string {
	if step == "spill" { // only says that the value has an address
		return ""
	}
	reason := cmp.Or(reasons[step], step)
	if file != at.file || line != strconv.FormatInt(at.line, 10) {
		reason += " (" + file + ":" + line + ")"
	}
	return reason
}

const (
	escapesText = " escapes to the heap"
	growsText   = " does not escape, but its size is not a constant and may not fit the stack"
)

func shorten(value string) string {
	const longest = 50
	return plaintext.Cut(temporary.ReplaceAllString(value, "…"), longest, "…")
}

func (n *notes) addEscape(at position, value, why string) {
	const most = 3
	if strings.HasPrefix(value, `"`) && strings.HasSuffix(value, `"`) && strings.Count(value, `"`) == 2 {
		return // a constant, which costs no allocation
	}
	note := shorten(value) + escapesText
	if why != "" {
		note += ": " + why
	}
	note = plaintext.Clean(note)
	if len(n.escapes[at]) < most && !slices.Contains(n.escapes[at], note) {
		n.escapes[at] = append(n.escapes[at], note)
	}
}
