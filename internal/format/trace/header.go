package trace

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/goscope/goscope/internal/base/plaintext"
)

// SniffSize is how much of an input's beginning IsTrace needs to see.
const SniffSize = 64 << 10

const headerSize = 16

// headerText matches a header up to its padding of NULs.
var headerText = regexp.MustCompile(`go 1\.([0-9]{1,3}) trace$`)

var (
	legacyVersions = []Version{11, 19, 21}
	ownVersions    = []Version{go122, go123, go125, go126}
)

// IsTrace reports whether an input that begins with head is an execution trace,
// of a version that can be read or not.
func IsTrace(head []byte) bool {
	_, _, ok := findHeader(head)
	return ok
}

// findHeader finds the header at the start of head, or after text that the
// program printed before it began to trace.
func findHeader(head []byte) (offset int, version Version, ok bool) {
	end := plaintext.PrefixLen(head)
	if !bytes.HasPrefix(head[end:], []byte{0, 0}) {
		return 0, 0, false
	}
	match := headerText.FindSubmatch(head[max(0, end-headerSize):end])
	if match == nil {
		return 0, 0, false
	}
	minor, err := strconv.Atoi(string(match[1]))
	return end - len(match[0]), Version(minor), err == nil
}

func parseHeader(head []byte) (offset int, version Version, err error) {
	offset, version, ok := findHeader(head)
	switch {
	case !ok:
		return 0, 0, errors.New("not a Go execution trace")
	case version > go126:
		return 0, 0, fmt.Errorf("the trace has format %v, and this goscope reads formats up to %v\n"+
			"Upgrade goscope", version, go126)
	case !slices.Contains(ownVersions, version) && !slices.Contains(legacyVersions, version):
		return 0, 0, fmt.Errorf("the trace has format %v, which goscope cannot read\n"+
			"Record it with Go 1.11 or later", version)
	}
	return offset, version, nil
}

func (v Version) String() string { return "1." + strconv.Itoa(int(v)) }
