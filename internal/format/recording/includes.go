package recording

import (
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
)

// Includes reports whether a file, under any of its names, is the input or belongs to a recording in it.
// That holds also for a recording that cannot be opened.
func Includes(input string, stdin io.Reader, file fs.FileInfo) bool {
	is := func(info fs.FileInfo, err error) bool { return err == nil && os.SameFile(info, file) }
	if input == Stdin {
		redirected, ok := stdin.(*os.File)
		return ok && is(redirected.Stat())
	}
	if isBundle(input) {
		b, _ := readBundle(input, os.DirFS(input)) // as far as it can be read
		if slices.ContainsFunc(b.members, func(m *member) bool { return is(fs.Stat(b.files, m.name)) }) {
			return true
		}
	}
	found := false
	walk(input, func(piece string) bool {
		folder := os.DirFS(piece)
		found = is(os.Stat(piece)) || slices.ContainsFunc(ownFiles(folder), func(name string) bool {
			return is(fs.Stat(folder, name))
		})
		return !found
	})
	return found
}

// ownFiles lists the files that a recorder wrote, as far as the folder can be read.
func ownFiles(folder fs.FS) (names []string) {
	if entries, _ := fs.ReadDir(folder, "."); holdsSingle(entries) {
		return []string{entries[0].Name()}
	}
	r := &Recording{folder: folder}
	_ = r.readManifest() // one of a later format lists nothing
	for _, listed := range r.manifest().Files {
		names = append(names, listed.Name)
	}
	for _, dir := range append([]FileKind{"."}, ProfileKinds...) {
		entries, _ := fs.ReadDir(folder, string(dir))
		for _, entry := range entries {
			if name := path.Join(string(dir), entry.Name()); r.Owns(name) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
