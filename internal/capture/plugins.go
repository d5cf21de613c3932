package capture

import (
	"slices"
	"strings"
)

// testsImportPlugin leaves any trouble with the packages for go test to report.
func (b *build) testsImportPlugin() bool {
	out, _ := b.goList([]string{"-test", "-e", "-pgo=off"}, b.opts.Command.Packages).Output()
	return slices.Contains(strings.Fields(string(out)), "plugin")
}
