package store

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goscope/goscope/internal/base/plaintext"
)

// sheet is a CSV file as a program wrote it or a spreadsheet saved it.
type sheet struct {
	name    string
	columns []string
	rows    []row
	// rounded is set once a number such as 1.60195E+11 has been read.
	rounded bool
}

type row struct {
	*sheet
	line  int
	cells []string
}

// readSheet finds the header, which is the first row to have all the columns of one of the layouts.
func readSheet(name string, data []byte, layouts ...[]string) (*sheet, error) {
	if !bytes.Contains(data, []byte("\n")) { // Excel's "CSV (Macintosh)"
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	for _, separator := range ",;\t|" {
		reader := csv.NewReader(bytes.NewReader(data))
		reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = separator, -1, true
		const mostTitleRows = 50
		for range mostTitleRows {
			cells, err := reader.Read()
			if err != nil {
				break
			}
			s := &sheet{name: name, columns: columnNames(cells)}
			if slices.ContainsFunc(layouts, s.has) {
				return s, s.readRows(reader)
			}
		}
	}
	return nil, fmt.Errorf("%s is not saved results: it begins with %s\nName a run's .jsonl file, or CSV with the columns %s",
		name, plaintext.Quote(data), strings.Join(layouts[0], ","))
}

func columnNames(cells []string) []string {
	names := make([]string, len(cells))
	for i, cell := range cells {
		names[i] = strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(cell)))
	}
	return names
}

func (s *sheet) has(columns []string) bool {
	return !slices.ContainsFunc(columnNames(columns), func(name string) bool { return !slices.Contains(s.columns, name) })
}

func (s *sheet) readRows(reader *csv.Reader) error {
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		line, _ := reader.FieldPos(0)
		text := strings.TrimSpace(strings.Join(cells, ""))
		// Files that were joined repeat the header.
		if text == "" || strings.HasPrefix(text, "#") || slices.Equal(columnNames(cells), s.columns) {
			continue
		}
		r := row{s, line, cells}
		if len(cells) > len(s.columns) && strings.TrimSpace(strings.Join(cells[len(s.columns):], "")) != "" {
			return r.errorf("the row has %d cells, and the header %d", len(cells), len(s.columns))
		}
		s.rows = append(s.rows, r)
	}
}

func (r row) errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", r.name, r.line, fmt.Sprintf(format, args...))
}

// text undoes TextCell.
func (r row) text(column string) string {
	i := slices.Index(r.columns, column)
	if i < 0 || i >= len(r.cells) {
		return ""
	}
	return strings.TrimPrefix(strings.TrimSpace(plaintext.Clean(r.cells[i])), "'")
}

// TextCell keeps a spreadsheet from taking text for a formula.
func TextCell(text string) string {
	text = strings.TrimSpace(plaintext.Clean(text))
	if strings.IndexAny(text, "=+-@'") == 0 {
		return "'" + text
	}
	return text
}

var (
	inThousands = regexp.MustCompile(`^[1-9]\d{0,2}([,.'’ \x{a0}\x{202f}]\d{3})+$`)
	zeroCents   = regexp.MustCompile(`[.,]00?$`)
	nonDigits   = regexp.MustCompile(`\D`)
)

// whole reads a count. Since it has no fraction, 1.234 can only mean 1234.
func (r row) whole(column string) (int64, error) {
	text := zeroCents.ReplaceAllString(r.text(column), "")
	if inThousands.MatchString(text) {
		text = nonDigits.ReplaceAllString(text, "")
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && n >= 0 {
		return n, nil
	}
	if v, err := r.fraction(column); err == nil && v == math.Trunc(v) && v < math.MaxInt64 {
		r.rounded = r.rounded || strings.ContainsAny(text, "eE")
		return int64(v), nil
	}
	return 0, r.errorf("%s is %s, and must be a whole number", column, plaintext.Quote([]byte(r.text(column))))
}

func (r row) fraction(column string) (float64, error) {
	v, err := strconv.ParseFloat(strings.Replace(r.text(column), ",", ".", 1), 64)
	if err != nil || v < 0 || math.IsNaN(v) || math.IsInf(v, 0) {
		return 0, r.errorf("%s is %s, and must be a number", column, plaintext.Quote([]byte(r.text(column))))
	}
	return v, nil
}
