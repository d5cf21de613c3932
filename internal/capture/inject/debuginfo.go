package inject

import (
	"slices"
	"strings"
)

// keepDebugInfo drops the flags with which go run and go test leave debug information out, since it
// names what holds the memory. They come before the user's own, which therefore still hold.
func keepDebugInfo(tool string, args []string) []string {
	if tool == "link" {
		own := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-buildmode=") })
		if i := slices.Index(args, "-s"); 0 <= i && i < own && args[i+1] == "-w" {
			// Compressing it would be much of the time that linking takes.
			return slices.Concat(args[:i], []string{"-compressdwarf=false"}, args[i+2:])
		}
	}
	if i := slices.Index(args, "-dwarf=false"); tool == "compile" && i >= 0 && flagValue(args, "-p") == "main" {
		return slices.Concat(args[:i], args[i+1:])
	}
	return args
}
