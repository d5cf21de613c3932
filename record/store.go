package record

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"time"
)

// ErrFull says that one recording has reached Options.MaxBytes.
var ErrFull = errors.New("the recording has reached MaxBytes")

// kind is the function that started a recorder.
type kind int

const (
	single kind = iota
	continuous
	flight
)

// store keeps a service's recordings of one kind under a cap.
type store struct {
	root, service, host string
	kind                kind
	limit               int64

	mu      sync.Mutex
	current int64 // the size of the recording under way
	others  int64 // that of those which other recorders have under way
	older   []stored
}

type stored struct {
	dir  string
	size int64
}

// manifestRoom is set aside in each recording, so that the manifest always fits under the cap.
const manifestRoom = 32 << 10

// A recording is its owner's alone: logs and labels in it may hold anything.
const (
	folderMode = 0o700
	fileMode   = 0o600
)

var (
	unportable = regexp.MustCompile(`[^\pL\pN._-]+`)
	datedName  = regexp.MustCompile(`^\d{8}-\d{6}\.\d{3}-`)
)

// begin makes the folder of a new recording.
func (s *store) begin(now time.Time) (dir string, err error) {
	if err := os.MkdirAll(s.root, 0o777); err != nil {
		return "", err
	}
	if filepath.Base(s.root) == ".goscope" {
		_ = os.WriteFile(filepath.Join(s.root, ".gitignore"), []byte("*\n"), 0o666) // a courtesy
	}
	s.mu.Lock()
	s.current = 0
	s.older, s.others = s.survey()
	s.mu.Unlock()
	if err := s.reserve(manifestRoom, s.limit); err != nil {
		return "", err
	}
	service := unportable.ReplaceAllString(s.service, "_")
	name := filepath.Join(s.root, fmt.Sprintf("%s-%.50s", now.UTC().Format("20060102-150405.000"), service))
	dir = name
	for n := 2; ; n++ {
		if err := os.Mkdir(dir, folderMode); !errors.Is(err, fs.ErrExist) {
			return dir, err
		}
		dir = fmt.Sprintf("%s-%d", name, n)
	}
}

// survey lists, oldest first, the recordings that may be removed, and sums those that may not yet.
func (s *store) survey() (older []stored, underWay int64) {
	if s.kind == single {
		return nil, 0
	}
	known := map[string]int64{}
	for _, old := range s.older {
		known[old.dir] = old.size
	}
	entries, _ := os.ReadDir(s.root) // what cannot be listed cannot be removed
	for _, entry := range entries {
		dir := filepath.Join(s.root, entry.Name())
		if size, ok := known[dir]; ok {
			older = append(older, stored{dir, size})
			continue
		}
		if !entry.IsDir() || !datedName.MatchString(entry.Name()) {
			continue
		}
		m, err := readManifest(dir)
		if err != nil || m.Producer != producer || m.Service != s.service || m.kind() != s.kind {
			continue
		}
		size, written := usageOf(dir)
		if m.End.IsZero() && s.writerLives(dir, m.Host, written) {
			underWay += size
		} else {
			older = append(older, stored{dir, size})
		}
	}
	return older, underWay
}

var errLocked = errors.New("the folder is locked")

// writerLives tells a recording in the making from what a crash left.
func (s *store) writerLives(dir, host string, written time.Time) bool {
	const longestSilence = time.Hour
	unlock, err := lock(dir)
	unlock()
	switch {
	case errors.Is(err, errLocked):
		return true
	case err == nil && (host == "" || host == s.host): // a shared disk may not show another host's lock
		return false
	}
	return time.Since(written) < longestSilence
}

// usageOf returns the size of a folder's files, and when one was last written.
func usageOf(dir string) (size int64, written time.Time) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err != nil || info.IsDir() {
			return nil
		}
		size += info.Size()
		if info.ModTime().After(written) {
			written = info.ModTime()
		}
		return nil
	})
	return size, written
}

// reserve makes room for more bytes, unless they would take the current recording past most.
func (s *store) reserve(bytes, most int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current+bytes > most {
		return ErrFull
	}
	used := s.current + s.others + bytes
	for _, old := range s.older {
		used += old.size
	}
	for ; used > s.limit && len(s.older) > 0; s.older = s.older[1:] {
		if err := os.RemoveAll(s.older[0].dir); err != nil {
			return err
		}
		used -= s.older[0].size
	}
	s.current += bytes
	return nil
}
