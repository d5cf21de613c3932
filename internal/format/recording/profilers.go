package recording

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/base/plaintext"
)

var (
	// Profilers are what any recording can have by choice.
	Profilers = slices.Concat([]FileKind{KindTrace}, ProfileKinds, []FileKind{KindMetrics})
	// BuiltInProfilers also have what takes a recorder that is built into the program.
	BuiltInProfilers = append(slices.Clip(Profilers), KindHolders)
)

// ProfilerNames splits the value of -profilers.
func ProfilerNames(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(",+ ", r) })
}

// ParseProfilers reads the value of -profilers. A list that begins by taking one away starts from all.
func ParseProfilers(list string, all []FileKind) ([]FileKind, error) {
	on := map[FileKind]bool{}
	for i, name := range ProfilerNames(list) {
		bare, remove := strings.CutPrefix(name, "no-")
		kind := FileKind(bare)
		if bare == "mem" || bare == "allocs" { // as 'goscope overhead' and net/http/pprof call it
			kind = KindHeap
		}
		if name != "all" && !slices.Contains(all, kind) {
			return nil, fmt.Errorf("-profilers %q is not one of %s, all", name, plaintext.Join(all, ", "))
		}
		if name == "all" || remove && i == 0 {
			for _, kind := range all {
				on[kind] = true
			}
		}
		on[kind] = !remove
	}
	chosen := slices.DeleteFunc(slices.Clone(all), func(kind FileKind) bool { return !on[kind] })
	if len(chosen) == 0 {
		return nil, errors.New("-profilers leaves nothing to record")
	}
	return chosen, nil
}
