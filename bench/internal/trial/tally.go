package trial

import (
	"fmt"
	"maps"
	"slices"
)

// Tally prints a line for each case, and sums the scores of each mode of recording.
type Tally struct {
	// Verbose adds a line for each miss.
	Verbose               bool
	byMode                map[string]*Score
	cases, failed, missed int
}

// Add counts a case that was scored.
func (t *Tally) Add(name, mode string, s *Score, got Report) {
	t.cases++
	fmt.Printf("%-40s %v; first: %s\n", name, s, got.first())
	if len(s.misses) > 0 {
		t.missed++
	}
	if t.Verbose {
		for _, miss := range s.misses {
			fmt.Println("    " + miss)
		}
	}
	if t.byMode == nil {
		t.byMode = map[string]*Score{}
	}
	if t.byMode[mode] == nil {
		t.byMode[mode] = new(Score)
	}
	t.byMode[mode].add(s)
}

// Fail counts a case that could not be scored.
func (t *Tally) Fail(name string, err error) {
	t.cases++
	t.failed++
	fmt.Printf("%-40s FAILED %v\n", name, err)
}

// Close prints the sums, and fails after any miss.
func (t *Tally) Close() error {
	for _, mode := range slices.Sorted(maps.Keys(t.byMode)) {
		fmt.Printf("%-40s %v\n", "total under "+mode, t.byMode[mode])
	}
	if t.failed+t.missed > 0 {
		return fmt.Errorf("of %d cases, %d have a miss and %d could not be scored", t.cases, t.missed, t.failed)
	}
	return nil
}
