package recording

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/base/plaintext"
)

// Profilers are all that can be recorded by choice.
var Profilers = slices.Concat([]FileKind{KindTrace}, ProfileKinds, []FileKind{KindMetrics})

// ParseProfilers reads the value of -profilers. A list that begins by taking one away starts from all.
func ParseProfilers(list string) ([]FileKind, error) {
	names := strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(",+ ", r) })
	on := map[FileKind]bool{}
	for i, name := range names {
		bare, remove := strings.CutPrefix(name, "no-")
		kind := FileKind(bare)
		if bare == "mem" || bare == "allocs" { // as 'goscope overhead' and net/http/pprof call it
			kind = KindHeap
		}
		if name != "all" && !slices.Contains(Profilers, kind) {
			return nil, fmt.Errorf("-profilers %q is not one of %s, all", name, plaintext.Join(Profilers, ", "))
		}
		if name == "all" || remove && i == 0 {
			for _, kind := range Profilers {
				on[kind] = true
			}
		}
		on[kind] = !remove
	}
	chosen := slices.DeleteFunc(slices.Clone(Profilers), func(kind FileKind) bool { return !on[kind] })
	if len(chosen) == 0 {
		return nil, errors.New("-profilers leaves nothing to record")
	}
	return chosen, nil
}
