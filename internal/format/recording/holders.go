package recording

import "github.com/goscope/goscope/internal/format/holders"

// The snapshot of what holds the memory, and its kind.
const (
	HoldersFile          = "holders.json"
	KindHolders FileKind = "holders"
)

// Holders reads that snapshot.
func (r *Recording) Holders() (*holders.Snapshot, error) {
	return parseFile(r.folder, HoldersFile, holders.Parse)
}
