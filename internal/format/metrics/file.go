package metrics

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"time"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/units"
)

// The limits on a file.
const (
	maxBytes = 256 << 20
	maxLines = 1 << 20
	// MaxLine is the size of one reading.
	MaxLine = 1 << 20
)

// Writer appends readings to a file.
type Writer struct {
	w       io.Writer
	bounded map[string]bool
}

// NewWriter makes a Writer for an empty file.
func NewWriter(w io.Writer) *Writer { return &Writer{w, map[string]bool{}} }

// Write writes a line, without the buckets that an earlier one had.
func (w *Writer) Write(r Reading) error {
	r.Buckets, r.GoVersion, r.ProcessStart = maps.Clone(r.Buckets), "", time.Time{}
	for name := range r.Buckets {
		if w.bounded[name] {
			delete(r.Buckets, name)
		}
		w.bounded[name] = true
	}
	return json.NewEncoder(w.w).Encode(r)
}

// Parse reads one line.
func Parse(line []byte) (*Reading, error) {
	var r Reading
	if err := json.Unmarshal(line, &r); err != nil || r.Time.IsZero() || len(r.Values) == 0 {
		return nil, errors.New("it is not a reading of runtime metrics")
	}
	return &r, nil
}

func scan(r io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(plaintext.Decode(r))
	lines.Buffer(nil, MaxLine)
	return lines
}

// IsFile reports whether data begins as a file of metrics does.
func IsFile(head []byte) bool {
	lines := scan(bytes.NewReader(head))
	lines.Scan()
	_, err := Parse(lines.Bytes())
	return err == nil
}

// Each visits the readings up to the first damaged one, and says what it left
// out. A last line that was cut short is normal after a kill.
func Each(r io.Reader, visit func(*Reading)) (warning string, err error) {
	limited := &io.LimitedReader{R: r, N: maxBytes + 1}
	lines := scan(limited)
	var last *Reading
	var damage error
	for number := 1; lines.Scan(); number++ {
		if number > maxLines {
			return "", fmt.Errorf("it has more than the limit of %s lines for metrics", units.Count(maxLines))
		}
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		if damage != nil {
			warning = damage.Error()
			break
		}
		reading, err := Parse(lines.Bytes())
		if err == nil && last != nil && reading.Time.Before(last.Time) {
			err = errors.New("its time is before the last one's")
		}
		if err != nil {
			damage = fmt.Errorf("line %d is damaged: %w", number, err)
			continue
		}
		last = reading
		visit(reading)
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		damage = fmt.Errorf("it has a line longer than the limit of %d MiB", MaxLine>>20)
		warning = damage.Error()
	} else if err != nil {
		damage, warning = err, err.Error()
	}
	switch {
	case limited.N == 0:
		return "", fmt.Errorf("it is larger than the limit of %d MiB for metrics", maxBytes>>20)
	case last == nil && damage == nil:
		return "", errors.New("the file is empty")
	case last == nil:
		return "", damage
	case warning != "":
		warning = "the metrics end early: " + warning
	}
	return warning, nil
}
