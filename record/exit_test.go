package record

import "testing"

func TestStopTellsOfAPanic(t *testing.T) {
	for name, test := range map[string]struct {
		work func()
		want exit
	}{
		"a return":      {func() {}, exit{}},
		"a panic":       {func() { panic("boom") }, exit{"panic", 2}},
		"a nil pointer": {func() { *(*int)(nil) = 1 }, exit{"panic", 2}},
		"a panic that the work recovered": {func() {
			defer func() { _ = recover() }()
			panic("boom")
		}, exit{}},
	} {
		r := Start(Options{Dir: t.TempDir(), Profilers: Goroutine})
		var passedOn any
		func() {
			defer func() { passedOn = recover() }()
			defer r.Stop() //nolint:errcheck // as the manual has it
			test.work()
		}()
		if m, _ := manifestOf(t, r.Dir()); m.Exit != test.want || (passedOn != nil) != (test.want != exit{}) {
			t.Errorf("%s: the exit is %+v, and the caller recovered %v", name, m.Exit, passedOn)
		}
	}
}
