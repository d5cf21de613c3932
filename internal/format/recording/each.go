package recording

import (
	"io"
	"iter"
	"os"
	"path/filepath"
)

// OpenEach opens an input piece by piece, for a caller that may meet very many recordings and closes each piece.
// Unlike Open it goes on after a recording that cannot be opened. A bundle is one piece.
func OpenEach(name string, stdin io.Reader) iter.Seq2[*Input, error] {
	return func(yield func(*Input, error) bool) {
		if isBundle(name) {
			yield(Open(name, stdin))
			return
		}
		walk(name, func(piece string) bool { return yield(Open(piece, stdin)) })
	}
}

func isBundle(name string) bool { return isFolder(name) && !holdsRecorders(os.DirFS(name), ".") }

func walk(name string, visit func(name string) bool) (more bool) {
	if !isFolder(name) {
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
