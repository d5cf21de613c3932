// Package tempfile makes temporary files that leave nothing behind.
package tempfile

import "os"

// File is a temporary file that has no name, on systems where an open file can
// be removed. There nothing is left however the process ends.
type File struct{ *os.File }

// New makes one in the folder for temporary files.
func New(purpose string) (*File, error) { return NewIn("", purpose) }

// NewIn makes one in a folder.
func NewIn(dir, purpose string) (*File, error) {
	file, err := os.CreateTemp(dir, "goscope-"+purpose+"-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name()) // Close tries again
	return &File{file}, nil
}

// Close closes and removes the file.
func (f *File) Close() error {
	defer os.Remove(f.Name())
	return f.File.Close()
}
