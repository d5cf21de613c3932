package store

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jszwec/csvutil"

	"github.com/goscope/goscope/internal/base/plaintext"
)

// sheet is a CSV file as a program wrote it or a spreadsheet saved it, read up to its header.
type sheet struct {
	name    string
	columns []string
	reader  *csv.Reader
	// rounded is set once a count such as 1.60195E+11 has been read.
	rounded bool
}

// openSheet finds the header, which is the first row to have all the columns of one of the layouts.
func openSheet(name string, data []byte, layouts ...[]string) (*sheet, error) {
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	for _, separator := range ",;\t|" {
		s := &sheet{name: name, reader: csv.NewReader(strings.NewReader(text))}
		s.reader.Comma, s.reader.FieldsPerRecord, s.reader.LazyQuotes = separator, -1, true
		const mostTitleRows = 50
		for range mostTitleRows {
			cells, _ := s.reader.Read() // with lazy quotes, only the end is an error
			s.columns = columnNames(cells)
			if slices.ContainsFunc(layouts, s.has) {
				return s, nil
			}
		}
	}
	return nil, fmt.Errorf("%s is not saved results: it begins with %s\n"+
		"Name a run's .jsonl file, or CSV with the columns %s",
		name, plaintext.Quote(data), strings.Join(layouts[0], ","))
}

func columnNames(cells []string) (names []string) {
	for _, cell := range cells {
		names = append(names, wordBreaks.Replace(strings.ToLower(strings.TrimSpace(cell))))
	}
	return names
}

var wordBreaks = strings.NewReplacer("-", "_", " ", "_")

func (s *sheet) has(columns []string) bool {
	return !slices.ContainsFunc(columnNames(columns), func(c string) bool { return !slices.Contains(s.columns, c) })
}

// Read returns the next row of data. It skips empty rows, comments, and the headers of files that were joined.
func (s *sheet) Read() ([]string, error) {
	for {
		cells, err := s.reader.Read()
		if err != nil {
			return nil, err
		}
		text := strings.TrimSpace(strings.Join(cells, ""))
		surplus := strings.TrimSpace(strings.Join(cells[min(len(cells), len(s.columns)):], ""))
		switch {
		case text == "", strings.HasPrefix(text, "#"), slices.Equal(columnNames(cells), s.columns):
		case surplus != "":
			return nil, fmt.Errorf("the row has %d cells, and the header %d", len(cells), len(s.columns))
		default:
			return cells, nil
		}
	}
}

// eachRow decodes the rows into a struct whose JSON names are the columns. An error gets the row's line.
func eachRow[Row any](s *sheet, visit func(Row) error) error {
	decoder, _ := csvutil.NewDecoder(s, s.columns...) // it fails only without a header
	decoder.Tag, decoder.AlignRecord = "json", true
	decoder.Map = func(cell, _ string, _ any) string { // undoes TextCell
		return strings.TrimPrefix(strings.TrimSpace(plaintext.Clean(cell)), "'")
	}
	decoder.WithUnmarshalers(csvutil.NewUnmarshalers(
		count[int](s), count[int64](s), count[time.Duration](s), csvutil.UnmarshalFunc(fraction)))
	for {
		var row Row
		err := decoder.Decode(&row)
		switch bad, isCell := errors.AsType[*csvutil.DecodeError](err); {
		case errors.Is(err, io.EOF):
			return nil
		case isCell:
			text := plaintext.Quote([]byte(decoder.Record()[slices.Index(s.columns, bad.Field)]))
			err = fmt.Errorf("%s is %s: %w", bad.Field, text, bad.Err)
		case err == nil:
			err = visit(row)
		}
		if err != nil {
			line, _ := s.reader.FieldPos(0)
			return fmt.Errorf("%s:%d: %w", s.name, line, err)
		}
	}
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
	inThousands = regexp.MustCompile(`^([1-9]\d{0,2}(?:[,.'’ ]\d{3})+)(?:[.,]00?)?$`)
	nonDigits   = regexp.MustCompile(`\D`)
)

// count reads whole numbers. Since they have no fraction, 1.234 can only mean 1234.
func count[N ~int | ~int64](s *sheet) *csvutil.Unmarshalers {
	return csvutil.UnmarshalFunc(func(cell []byte, n *N) error {
		if match := inThousands.FindSubmatch(cell); match != nil {
			cell = nonDigits.ReplaceAll(match[1], nil)
		}
		var v float64 // exact up to 104 days in nanoseconds
		if fraction(cell, &v) != nil || v != math.Trunc(v) || v >= math.MaxInt64 {
			return errors.New("it must be a whole number")
		}
		s.rounded = s.rounded || strings.ContainsAny(string(cell), "eE")
		*n = N(v)
		return nil
	})
}

func fraction(cell []byte, v *float64) (err error) {
	*v, err = strconv.ParseFloat(strings.Replace(string(cell), ",", ".", 1), 64)
	if err != nil || *v < 0 || math.IsNaN(*v) || math.IsInf(*v, 0) {
		return errors.New("it must be a number")
	}
	return nil
}
