package recording

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path"
	"strings"
	"testing/fstest"

	"github.com/goscope/goscope/internal/base/units"
)

// mostFiles is how many files of a bundle are looked at, besides those with a recorder's names.
const mostFiles = 20_000

var errArchiveTooLarge = fmt.Errorf("it is larger than the limit of %d GiB for an archive, once expanded", maxSpool>>30)

func (f *File) isZip() bool { return bytes.HasPrefix(f.head, []byte("PK\x03\x04")) }

func (f *File) isArchive() bool {
	const tarMagic = 257
	return f.isZip() || bytes.HasPrefix(f.head[min(tarMagic, len(f.head)):], []byte("ustar"))
}

// archive reads a zip or a tar in place. Of a tar that is damaged it returns the files before that, and the error.
func (f *File) archive() (fs.FS, error) {
	if !f.isZip() {
		return f.tarFiles()
	}
	size, err := f.wholeSize()
	if err != nil {
		return nil, err
	}
	files, err := zip.NewReader(f, size)
	if err != nil {
		return nil, fmt.Errorf("%w\nCopy it again", err)
	}
	var expanded float64
	for _, file := range files.File {
		expanded += float64(file.UncompressedSize64) // no entry is read past this
	}
	if expanded > maxSpool {
		return nil, errArchiveTooLarge
	}
	return files, nil
}

func (f *File) tarFiles() (fs.FS, error) {
	files, in := newFileMap(), io.NewSectionReader(f, 0, math.MaxInt64)
	entries := tar.NewReader(in)
	for range mostFiles {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		} else if err != nil {
			return files, err
		}
		offset, _ := in.Seek(0, io.SeekCurrent) // which cannot fail
		if header.Size > maxSpool-offset {
			return nil, errArchiveTooLarge
		}
		name := strings.TrimPrefix(path.Clean("/"+strings.ToValidUTF8(header.Name, "?")), "/")
		if name != "" && header.Typeflag != tar.TypeDir && header.Typeflag != tar.TypeXGlobalHeader {
			files.add(name, func() (fs.File, error) {
				return openedFile{io.NopCloser(io.NewSectionReader(f, offset, header.Size)), header.FileInfo()}, nil
			})
		}
	}
	return files, fmt.Errorf("it has more than the limit of %s entries for a tar", units.Count(mostFiles))
}

// fileMap is a file system of files that lie elsewhere.
type fileMap struct {
	folders fstest.MapFS
	open    map[string]func() (fs.File, error)
}

func newFileMap() fileMap { return fileMap{fstest.MapFS{}, map[string]func() (fs.File, error){}} }

func (m fileMap) add(name string, open func() (fs.File, error)) {
	m.folders[name], m.open[name] = &fstest.MapFile{}, open
}

func (m fileMap) Open(name string) (fs.File, error) {
	if open := m.open[name]; open != nil {
		return open()
	}
	return m.folders.Open(name)
}

type openedFile struct {
	io.ReadCloser
	info fs.FileInfo
}

func (f openedFile) Stat() (fs.FileInfo, error) { return f.info, nil }

// expandedInfo describes a gzipped file by its content.
type expandedInfo struct {
	fs.FileInfo
	size int64
}

func (i expandedInfo) Size() int64 { return i.size }
