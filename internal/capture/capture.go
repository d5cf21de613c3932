// Package capture makes recordings: it builds a program or its tests with a
// recorder inside, runs them, and completes the recording's folder.
package capture

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/capture/goflags"
	"github.com/goscope/goscope/internal/recording"
)

// StatusFailed is the exit status when goscope itself or the build failed.
const StatusFailed = 125

// ErrBuild means that the go command failed, and has said why.
var ErrBuild = errors.New("the build failed")

// Streams are the standard streams, which belong to the program.
type Streams struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Limits bound each recording.
type Limits struct {
	Duration time.Duration // 0 for none
	MaxBytes int64
}

// Options say what to build and how to record it.
type Options struct {
	Streams
	Limits
	Command goflags.Command
	Dir     string // where to record; "" for a new folder under recording.DefaultRoot
	// Warn is told what cannot wait for the report, or is not in a manifest.
	Warn func(message string)
	// SlowBuild, if set, is called from another goroutine when a build takes a while.
	SlowBuild func()
}

// Result is the outcome of Run or Test. It is meaningful beside an error too.
type Result struct {
	Status int    // for goscope to exit with, if there was no error
	Dir    string // a recording or a folder of them; "" if nothing ran
	Traced bool   // Dir holds a trace
	// Warnings are those of the manifests that Warn was not told.
	Warnings []string
}

// folder is the place for a command's recordings.
type folder struct {
	path, absolute string
	made           bool // by this command
}

func createFolder(opts Options) (folder, error) {
	f := folder{path: opts.Dir, made: true}
	var err error
	if f.path == "" {
		f.path, err = recording.CreateDated(recording.DefaultRoot, label(opts.Command), time.Now())
	} else {
		_, statErr := os.Stat(f.path)
		f.made = errors.Is(statErr, fs.ErrNotExist)
		err = recording.Create(f.path)
	}
	if err != nil {
		return folder{}, fmt.Errorf("%w\nGive -o a new or empty folder that you can write to", err)
	}
	f.absolute, err = filepath.Abs(f.path)
	return f, err
}

// removeIfEmpty keeps a failed build from becoming the newest recording.
func (f folder) removeIfEmpty() {
	if f.made {
		_ = os.Remove(f.absolute) // refuses a folder that holds files
	}
}

// label names a command's folder after its first package.
func label(c goflags.Command) string {
	name := "."
	if len(c.Packages) > 0 {
		name, _, _ = strings.Cut(c.Packages[0], "@")
		name, _, _ = strings.Cut(name, "...")
	}
	dir, _ := c.Flags.Lookup("C")
	if absolute, err := filepath.Abs(filepath.Join(dir, name)); err == nil {
		name = absolute
	}
	return strings.TrimSuffix(path.Base(filepath.ToSlash(name)), ".go")
}
