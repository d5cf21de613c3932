package recording

import (
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"
)

// Each yields the recordings of an input, for a caller that may meet very many.
// Unlike Open it looks into folders at any depth, holds one recording at a time,
// and goes on after one that cannot be opened.
func Each(name string, stdin io.Reader) iter.Seq2[*Recording, error] {
	return func(yield func(*Recording, error) bool) {
		found := false
		more := walk(name, stdin, func(r *Recording, err error) bool {
			found = true
			return yield(r, err)
		})
		if more && !found {
			yieldOpened(name, stdin, yield) // which says what is missing
		}
	}
}

func walk(name string, stdin io.Reader, yield func(*Recording, error) bool) (more bool) {
	if info, err := os.Stat(name); name == Stdin || err != nil || !info.IsDir() {
		return yieldOpened(name, stdin, yield)
	}
	entries, err := os.ReadDir(name)
	if err != nil || isRecording(entries) {
		return yieldOpened(name, stdin, yield)
	}
	for _, entry := range entries {
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && !walk(filepath.Join(name, entry.Name()), stdin, yield) {
			return false
		}
	}
	return true
}

func yieldOpened(name string, stdin io.Reader, yield func(*Recording, error) bool) (more bool) {
	in, err := Open(name, stdin)
	if err != nil {
		return yield(nil, err)
	}
	defer in.Close()
	for _, r := range in.Recordings {
		if !yield(r, nil) {
			return false
		}
	}
	return true
}
