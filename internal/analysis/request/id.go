package request

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goscope/goscope/internal/analysis/tasks"
	"github.com/goscope/goscope/internal/base/plaintext"
)

// ID is a trace id as someone gave it. It can be compared.
type ID struct {
	text string
	// A short text of digits can be read in two ways. A reading that does not apply is zero.
	hex, decimal tasks.TraceID
}

var (
	// label is the name of a header or a field, pasted along with its value.
	label = regexp.MustCompile(`^(?:[a-z0-9_.-]*trace[a-z0-9_. -]*|b3)["']?\s*[:=]\s*["']?`)
	// The groups of each form, put together, are the id.
	forms = []*regexp.Regexp{
		regexp.MustCompile(`^(?:0x)?([0-9a-f]{1,32})$`),
		// W3C's traceparent.
		regexp.MustCompile(`^[0-9a-f]{2}-([0-9a-f]{32})-[0-9a-f]{16}(?:-.*)?$`),
		// B3, and the bridge's log.
		regexp.MustCompile(`^([0-9a-f]{16}|[0-9a-f]{32})-[0-9a-f]{16}(?:-[0-9a-f]+){0,2}$`),
		// Jaeger's uber-trace-id.
		regexp.MustCompile(`^([0-9a-f]{1,32})(?::[0-9a-f]{1,16}){3}$`),
		regexp.MustCompile(`^(?:root=)?1-([0-9a-f]{8})-([0-9a-f]{24})(?:;.*)?$`),                       // X-Ray
		regexp.MustCompile(`^([0-9a-f]{8})-([0-9a-f]{4})-([0-9a-f]{4})-([0-9a-f]{4})-([0-9a-f]{12})$`), // as a UUID
	}
)

// ParseID reads a trace id in the forms in which headers, logs and backends show one.
func ParseID(given string) (ID, error) {
	const around = " \t\r\n\"'`,\ufeff\u00a0"
	text := label.ReplaceAllString(strings.Trim(strings.ToLower(given), around), "")
	for _, form := range forms {
		groups := form.FindStringSubmatch(text)
		if groups == nil {
			continue
		}
		id := ID{text: strings.Join(groups[1:], "")}
		_, _ = hex.Decode(id.hex[:], []byte(strings.Repeat("0", 32-len(id.text))+id.text)) // the form has only digits
		if n, err := strconv.ParseUint(text, 10, 64); err == nil && text[0] != '0' {
			binary.BigEndian.PutUint64(id.decimal[8:], n)
		}
		if id.hex == (tasks.TraceID{}) {
			return ID{}, fmt.Errorf("%q is the trace id of no trace: the service that gave it had none", id.text)
		}
		return id, nil
	}
	return ID{}, fmt.Errorf("%s is not a trace id: give its 32 or 16 hexadecimal digits, or a whole traceparent",
		plaintext.Quote([]byte(given)))
}

func (id ID) String() string { return id.text }

func (id ID) matches(recorded tasks.TraceID) bool {
	return same(id.hex, recorded) || id.decimal != tasks.TraceID{} && same(id.decimal, recorded)
}

func (id ID) isSpan(span [8]byte) bool {
	return isShort(id.hex) && slices.Equal(id.hex[8:], span[:])
}

// same lets a 64-bit id stand for any that ends in it, since systems that have such ids keep the lower half.
func same(a, b tasks.TraceID) bool {
	return a == b || [8]byte(a[8:]) == [8]byte(b[8:]) && (isShort(a) || isShort(b))
}

func isShort(id tasks.TraceID) bool { return [8]byte(id[:8]) == [8]byte{} }
