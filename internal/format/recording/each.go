package recording

import (
	"io"
	"iter"
	"os"
	"path/filepath"
)

// OpenEach opens an input piece by piece, for a caller that may meet very many recordings and closes each piece.
// Unlike Open it looks into folders at any depth, and goes on after a recording that cannot be opened.
func OpenEach(name string, stdin io.Reader) iter.Seq2[*Input, error] {
	return func(yield func(*Input, error) bool) {
		found := false
		walk(name, func(piece string) bool {
			found = true
			return yield(Open(piece, stdin))
		})
		if !found {
			yield(Open(name, stdin)) // which says what is missing
		}
	}
}

func walk(name string, visit func(name string) bool) (more bool) {
	if info, err := os.Stat(name); name == Stdin || err != nil || !info.IsDir() {
		return visit(name)
	}
	entries, err := os.ReadDir(name)
	if err != nil || isRecording(entries) {
		return visit(name)
	}
	for _, entry := range entries {
		if mayHoldRecordings(entry) && !walk(filepath.Join(name, entry.Name()), visit) {
			return false
		}
	}
	return true
}
