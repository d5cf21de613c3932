package profile

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// WriteFolded writes a line for each stack, as flame graph tools read them:
// its functions from the outermost, between semicolons, and its value.
func (p *Profile) WriteFolded(w io.Writer) error {
	values := map[string]int64{}
	for _, s := range p.Samples {
		names := make([]string, len(s.Stack))
		for i, frame := range s.Stack {
			names[len(names)-1-i] = strings.ReplaceAll(frame.Func, ";", ",") // a generic's name may hold a struct type
		}
		values[strings.Join(names, ";")] += s.Value
	}
	out := bufio.NewWriter(w)
	for _, stack := range slices.Sorted(maps.Keys(values)) {
		fmt.Fprintln(out, stack, values[stack])
	}
	return out.Flush()
}
