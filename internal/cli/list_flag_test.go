package cli

import (
	"strings"
	"testing"
)

func TestListFlagsAddUp(t *testing.T) {
	root := new(app).root()
	for command, names := range map[string]string{
		"run": "profilers calls perf-events", "test": "profilers calls perf-events", "attach": "profilers",
		"report": "show fail-on mmu", "export": "signals tables",
		"overhead": "workload profilers concurrency toolchain sweep steps show",
	} {
		cmd := root.Command(command)
		for name := range strings.FieldsSeq(names) {
			for _, value := range []string{"a,b", "c"} {
				if err := cmd.Set(name, value); err != nil {
					t.Fatal(err)
				}
			}
			if got := cmd.String(name); got != "a,b,c" {
				t.Errorf("%s -%s is %q", command, name, got)
			}
		}
	}
}
