package plaintext

import "strings"

// Cause returns an error's first line, without the advice that follows.
func Cause(err error) string {
	cause, _, _ := strings.Cut(err.Error(), "\n")
	return cause
}

// ShellPath writes a path so that it can be pasted into a command line, and is not taken for a flag.
// No path stays none, and "-" stays standard input.
func ShellPath(path string) string {
	if path == "" {
		return ""
	}
	if strings.HasPrefix(path, "-") && path != "-" {
		path = "./" + path
	}
	return ShellWord(path)
}

// Join lists names of any string type.
func Join[T ~string](names []T, separator string) string {
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = string(name)
	}
	return strings.Join(texts, separator)
}
