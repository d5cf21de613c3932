package procstat

import "testing"

func TestFieldsCountFromTheEndOfTheName(t *testing.T) {
	const line = "1 (a) b (c) S 4 5 6 7 8 9 10 11 12 13 14 15\n"
	if n, ok := SystemTicks.In(line); n != 15 || !ok {
		t.Errorf("got %d, %v", n, ok)
	}
	for _, short := range []string{line, ""} {
		if _, ok := ResidentPages.In(short); ok {
			t.Errorf("found field 24 in %q", short)
		}
	}
}
