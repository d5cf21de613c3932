package gofunc

import "strings"

// WithoutTypeArguments names a generic function as traces and stack dumps do: F[...].
func WithoutTypeArguments(name string) string {
	if open, end := strings.IndexByte(name, '['), strings.LastIndexByte(name, ']'); 0 <= open && open < end {
		return name[:open] + "[...]" + name[end+1:]
	}
	return name
}
