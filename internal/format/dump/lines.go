package dump

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/units"
)

const (
	// MaxBytes is the size of the largest text that is read.
	MaxBytes = 512 << 20
	maxLines = 16 << 20
	// maxNesting is how many records may lie in each other, as a logger's does in Docker's in a row of CSV.
	maxNesting = 4
)

var (
	// ErrTooLarge refuses a larger one.
	ErrTooLarge = fmt.Errorf("it is larger than the limit of %d MiB for a goroutine dump, once expanded", MaxBytes>>20)
	errTooLong  = fmt.Errorf("it has more than the limit of %s lines for a goroutine dump", units.Count(maxLines))
)

// unwrapper takes a program's output out of whatever a log has put around it. It does not know
// which field of a record has that output, so it visits the lines of each, with the field's name.
type unwrapper struct {
	visit func(field, line []byte)
	lines int

	in   io.Reader
	size int64
	// endsInLine says that no line break ends the input.
	endsInLine bool
}

func (u *unwrapper) Read(p []byte) (int, error) {
	n, err := u.in.Read(p)
	u.size += int64(n)
	if n > 0 {
		u.endsInLine = p[n-1] != '\n' && p[n-1] != 0 // in UTF-16, a zero follows it
	}
	switch {
	case u.size > MaxBytes:
		return 0, ErrTooLarge
	case u.lines > maxLines:
		return 0, errTooLong
	}
	return n, err
}

func (u *unwrapper) readAll() error {
	in := bufio.NewReaderSize(plaintext.Decode(u), 64<<10)
	head, err := in.Peek(in.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if columns := columnNames.FindSubmatch(head); columns != nil {
		return u.readCSV(in, columns[1])
	}
	lines := bufio.NewScanner(in)
	lines.Buffer(make([]byte, in.Size()), 2*MaxBytes)
	for lines.Scan() && u.size <= MaxBytes {
		u.line(nil, lines.Bytes(), 0)
	}
	if u.lines > maxLines {
		return errTooLong
	}
	return lines.Err()
}

var columnNames = regexp.MustCompile(`^"?[\pL@_][\pL\pN@_. -]*"?(?:([,;])"?[\pL@_][\pL\pN@_. ()\[\]/-]*"?)+[,;]?\r?\n`)

func (u *unwrapper) readCSV(in io.Reader, comma []byte) error {
	rows := csv.NewReader(in)
	rows.Comma, rows.LazyQuotes, rows.ReuseRecord = rune(comma[0]), true, true
	for {
		row, err := rows.Read()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, csv.ErrFieldCount):
			u.text(nil, []byte(strings.Join(row, string(comma))), 1)
		case err != nil:
			return err
		default:
			for column, value := range row {
				u.text([]byte{byte(column)}, []byte(value), 1)
			}
			u.lines -= len(row) - 1
		}
	}
}

func (u *unwrapper) text(field, text []byte, depth int) {
	for line := range bytes.SplitSeq(bytes.TrimSuffix(text, []byte("\n")), []byte("\n")) {
		u.line(field, line, depth)
	}
}

var (
	// A colour code may have lost its escape character, or have it spelled out.
	colour = regexp.MustCompile(`\x1b\[[\d;?]*[A-Za-z]|(\^\[|#033|[␛\x{FFFD}])?\[\d[\d;]*m`)
	// These lines of a dump have quotes of their own.
	quotesItself = regexp.MustCompile(`goroutine \d+ .*\[|# labels: |(^|\s)(panic|panic serving \S+|fatal error): `)
	escapes      = strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\r`, "", `\"`, `"`, `\\`, `\`, "#012", "\n")
	// These are a tab to syslog, and a space to a web page.
	blanks = strings.NewReplacer("#011", "\t", "\u00a0", " ")
)

var mayWrap = [256]bool{'"': true, '\\': true, '#': true, '[': true, '\r': true, 0xc2: true}

func (u *unwrapper) line(field, line []byte, depth int) {
	// Nearly every line has none of these.
	if !slices.ContainsFunc(line, func(c byte) bool { return mayWrap[c] }) {
		u.lines++
		u.visit(field, line)
		return
	}
	before, _, hasQuote := bytes.Cut(line, []byte(`"`))
	switch {
	case depth == maxNesting:
	case bytes.ContainsRune(bytes.TrimRight(line, "\r"), '\r'):
		u.text(field, bytes.ReplaceAll(line, []byte("\r"), []byte("\n")), depth+1)
		return
	case bytes.Contains(before, []byte(`\n`)) && bytes.Contains(before, []byte(`\t`)),
		bytes.Contains(before, []byte("#012")):
		u.text(field, []byte(escapes.Replace(string(line))), depth+1)
		return
	case hasQuote && !quotesItself.Match(before):
		u.record(field, line, depth+1)
		return
	}
	if bytes.IndexByte(line, 0x1b) >= 0 || bytes.Contains(line, []byte("[0m")) {
		line = colour.ReplaceAll(line, nil)
	}
	if bytes.Contains(line, []byte("#011")) || bytes.Contains(line, []byte("\u00a0")) {
		line = []byte(blanks.Replace(string(line)))
	}
	u.lines++
	u.visit(field, bytes.TrimRight(line, "\r"))
}

// record visits the quoted values of a line of JSON or of key=value pairs, and what is not quoted. Decoders
// would refuse the records that people bring: behind a prefix, spread over lines, or cut at a length.
func (u *unwrapper) record(outer, rest []byte, depth int) {
	field := outer
	for {
		before, quoted, ok := bytes.Cut(rest, []byte(`"`))
		if !ok {
			break
		}
		if bytes.Contains(before, []byte("(")) || bytes.Contains(before, []byte(".go:")) {
			u.line(outer, before, maxNesting)
			u.lines--
		}
		if key, ok := bytes.CutSuffix(before, []byte("=")); ok {
			field = lastWord(key)
		}
		var value []byte
		value, rest = unquote(quoted)
		if bytes.HasPrefix(bytes.TrimLeft(rest, " "), []byte(":")) {
			field = value
		} else if len(value) > 0 {
			u.text(field, value, depth)
			u.lines--
		}
	}
	u.line(outer, rest, maxNesting)
}

// unquote takes what follows an opening quote.
func unquote(text []byte) (value, rest []byte) {
	end, isEscaped := 0, false
	for ; end < len(text) && text[end] != '"'; end++ {
		if text[end] == '\\' {
			end, isEscaped = end+1, true
		}
	}
	value, rest = text[:min(end, len(text))], text[min(end+1, len(text)):]
	if !isEscaped {
		return value, rest
	}
	quoted := `"` + string(value) + `"`
	plain, err := strconv.Unquote(quoted)
	if err != nil && json.Unmarshal([]byte(quoted), &plain) != nil {
		plain = escapes.Replace(string(value))
	}
	return []byte(plain), rest
}

func lastWord(text []byte) []byte { return text[bytes.LastIndexAny(text, " \t")+1:] }
