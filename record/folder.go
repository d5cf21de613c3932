package record

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/goscope/goscope/record/internal/pprofcat"
	"github.com/goscope/goscope/record/internal/reading"
)

// folder is one recording on disk. Its methods report their failures, and go on.
type folder struct {
	*Recorder
	path     string
	unlock   func()
	manifest manifest
	opening  *checkpoint
	periods  int
	metrics  *growingFile
	line     []byte // reused for each reading
	// cpu holds the periodic CPU profiles, until they are too many to join at the end.
	cpu      []*profile
	cpuBytes int
}

// openFolder fails only if there can be no recording at all. The caller unlocks the folder.
func (r *Recorder) openFolder(opening *checkpoint, trigger string) (*folder, error) {
	path, err := r.store.begin(time.Now())
	f := &folder{Recorder: r, path: path, opening: opening, manifest: manifest{
		Format: 1, Producer: producer, Service: r.opts.Service, Version: r.opts.Version, Host: r.opts.Host,
		Trigger: trigger, GoVersion: runtime.Version(), GOMAXPROCS: runtime.GOMAXPROCS(0),
		CPUs: runtime.NumCPU(), Rates: r.profiles.rates, Start: opening.at, Modules: builtModules(),
		Keep: r.store.kind == single, ProcessStart: reading.ProcessStart,
	}}
	if err == nil {
		f.unlock, _ = lock(path) // where that fails, other recorders go by the time of the last write
		if err = f.writeManifest(); err != nil {
			f.unlock()
			_ = os.Remove(path) // without a manifest, nothing would ever remove it
		}
	}
	r.fail("a new recording", err)
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	r.dir = path
	r.mu.Unlock()
	for _, p := range opening.snapshots {
		f.put(p, p.kind+"/0000.pprof")
	}
	return f, nil
}

func (f *folder) writeManifest() error {
	data, err := json.MarshalIndent(f.manifest, "", "  ")
	if err != nil {
		return err
	}
	return f.replace(manifestFile, append(data, '\n'))
}

// replace never leaves half a file.
func (f *folder) replace(name string, data []byte) error {
	path, next := filepath.Join(f.path, name), filepath.Join(f.path, ".next")
	err := os.MkdirAll(filepath.Dir(path), folderMode)
	if err == nil {
		err = os.WriteFile(next, data, fileMode)
	}
	if err == nil {
		err = os.Rename(next, path)
	}
	if err != nil {
		_ = os.Remove(next) // it may not exist
	}
	return err
}

// put keeps an eighth of the cap for the last profiles.
func (f *folder) put(p *profile, name string) {
	const entrySize = 256 // in the manifest
	most := f.store.limit
	if filepath.Dir(name) != "." {
		most -= most / 8
	}
	err := f.store.reserve(int64(len(p.data))+entrySize, most)
	if err == nil {
		err = f.replace(name, p.data)
	}
	f.fail("the "+p.kind+" profile", err)
	if err == nil {
		f.manifest.Files = append(f.manifest.Files, p.entry(name))
	}
}

// mostToJoin bounds the memory that the periodic CPU profiles take.
const mostToJoin = 8 << 20

func (f *folder) addPeriodic(c *checkpoint) {
	f.periods++
	for _, p := range c.snapshots {
		f.put(p, fmt.Sprintf("%s/%04d.pprof", p.kind, f.periods))
	}
	f.addCPU(c.cpu)
}

func (f *folder) addCPU(p *profile) {
	if p == nil {
		return
	}
	f.put(p, fmt.Sprintf("cpu/%04d.pprof", f.periods))
	f.cpuBytes += len(p.data)
	if f.cpuBytes > mostToJoin {
		f.cpu = nil
	} else {
		f.cpu = append(f.cpu, p)
	}
}

func (f *folder) addReading(r *reading.Reading) {
	if f.opts.Profilers&Metrics == 0 || f.metrics != nil && f.metrics.failed() {
		return
	}
	f.line = r.AppendLine(f.line[:0], f.metrics == nil, reading.Origin{})
	if f.metrics == nil {
		entry := fileEntry{Name: "metrics.jsonl", Kind: "metrics", Aggregation: "cumulative", Start: r.Time}
		f.metrics = f.create(entry, f.store.limit-f.store.limit/8)
	}
	_, err := f.metrics.Write(f.line)
	f.metrics.entry.End = r.Time
	f.fail("the metrics", err)
}

func (f *folder) putWholeCPU(last *profile) {
	if f.cpuBytes == 0 {
		if last != nil {
			f.put(last, "cpu.pprof")
		}
		return
	}
	f.periods++
	f.addCPU(last)
	if f.cpu == nil {
		return
	}
	whole := &profile{kind: "cpu", start: f.cpu[0].start, end: f.cpu[len(f.cpu)-1].end}
	var parts [][]byte
	for _, p := range f.cpu {
		parts = append(parts, p.data)
	}
	var err error
	whole.data, err = pprofcat.Join(parts, whole.end.Sub(whole.start))
	f.fail("the CPU profile", err)
	if err == nil {
		f.put(whole, "cpu.pprof")
	}
}

func (f *folder) close(last *checkpoint) error {
	for _, p := range last.snapshots {
		f.put(p, p.kind+".pprof")
	}
	f.putWholeCPU(last.cpu)
	if f.metrics != nil {
		f.fail("the metrics", f.finish(f.metrics))
	}
	f.manifest.CPUTime = last.process.CPUTime - f.opening.process.CPUTime
	if f.panicked.Load() {
		f.manifest.Exit = byPanic
	}
	f.manifest.End, f.manifest.Rates, f.manifest.Warnings = last.at, f.profiles.rates, f.takeWarnings()
	err := f.writeManifest()
	f.fail("the manifest", err)
	return err
}
