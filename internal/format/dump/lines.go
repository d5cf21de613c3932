package dump

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/units"
)

const (
	maxBytes = 512 << 20
	maxLine  = 4 << 20 // a longer one is read in pieces
	maxLines = 16 << 20
)

// eachLine visits the lines of some text. Where a line is a JSON object, as in
// structured logs and 'go test -json', it visits the text inside.
func eachLine(r io.Reader, visit func(line []byte)) (size int64, err error) {
	limited := &io.LimitedReader{R: r, N: maxBytes + 1}
	in := bufio.NewReaderSize(plaintext.Decode(limited), maxLine)
	for count := 0; ; count++ {
		line, _, err := in.ReadLine()
		switch {
		case limited.N == 0:
			return 0, fmt.Errorf("it is larger than the limit of %d MiB for a goroutine dump, once expanded",
				maxBytes>>20)
		case errors.Is(err, io.EOF):
			return maxBytes + 1 - limited.N, nil
		case err != nil:
			return 0, err
		case count == maxLines:
			return 0, fmt.Errorf("it has more than the limit of %s lines for a goroutine dump", units.Count(maxLines))
		}
		fields := jsonFields(line)
		if fields == nil {
			visit(bytes.TrimRight(line, " \r"))
			continue
		}
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			if text, ok := fields[key].(string); ok && bytes.ContainsRune([]byte(text), '\n') {
				for inner := range bytes.Lines([]byte(text)) {
					visit(bytes.TrimRight(inner, " \r\n"))
				}
			}
		}
	}
}

// jsonFields returns nil unless a line is a JSON object with a line break inside.
func jsonFields(line []byte) map[string]any {
	if !bytes.HasPrefix(line, []byte(`{"`)) || !bytes.Contains(line, []byte(`\n`)) {
		return nil
	}
	var fields map[string]any
	if json.Unmarshal(line, &fields) != nil {
		return nil
	}
	return fields
}
