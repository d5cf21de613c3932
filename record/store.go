package record

import (
	"encoding/json"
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

// store keeps a service's recordings under a cap.
type store struct {
	root, service string
	limit         int64
	prunes        bool

	mu      sync.Mutex
	current int64 // the size of the recording under way
	older   []stored
}

type stored struct {
	dir  string
	size int64
}

// manifestRoom is set aside in each recording, so that the manifest always fits under the cap.
const manifestRoom = 32 << 10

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
	s.current, s.older = 0, s.survey()
	s.mu.Unlock()
	if err := s.reserve(manifestRoom, s.limit); err != nil {
		return "", err
	}
	name := filepath.Join(s.root, fmt.Sprintf("%s-%.50s", now.UTC().Format("20060102-150405.000"), unportable.ReplaceAllString(s.service, "_")))
	dir = name
	for n := 2; ; n++ {
		if err := os.Mkdir(dir, 0o777); !errors.Is(err, fs.ErrExist) {
			return dir, err
		}
		dir = fmt.Sprintf("%s-%d", name, n)
	}
}

// survey lists, oldest first, the recordings that may be removed: only those that this package made for this service.
func (s *store) survey() (older []stored) {
	if !s.prunes {
		return nil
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
		} else if entry.IsDir() && datedName.MatchString(entry.Name()) && s.owns(dir) {
			older = append(older, stored{dir, sizeOf(dir)})
		}
	}
	return older
}

func (s *store) owns(dir string) bool {
	var m manifest
	data, err := os.ReadFile(filepath.Join(dir, manifestFile))
	return err == nil && json.Unmarshal(data, &m) == nil && m.Producer == producer && m.Service == s.service
}

func sizeOf(dir string) (size int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}

// reserve makes room for more bytes, unless they would take the current recording past most.
func (s *store) reserve(bytes, most int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current+bytes > most {
		return ErrFull
	}
	used := s.current + bytes
	for _, old := range s.older {
		used += old.size
	}
	for ; used > s.limit; s.older = s.older[1:] {
		if err := os.RemoveAll(s.older[0].dir); err != nil {
			return err
		}
		used -= s.older[0].size
	}
	s.current += bytes
	return nil
}
