package capture

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/capture/goflags"
	"github.com/goscope/goscope/internal/capture/perfrecord"
	"github.com/goscope/goscope/internal/format/perf"
	"github.com/goscope/goscope/internal/format/recording"
)

// perfTextFactor is about how much larger perf's text is than its data, which gets that much less of -max-size.
const perfTextFactor = 8

// perfRun is perf's recording of one program.
type perfRun struct {
	perfrecord.Recorder // nil without perf
	pid                 int
}

// preparePerf tries perf out before anything is built, and has the linker keep the names that perf needs.
func (b *build) preparePerf() error {
	if !b.Perf.On() {
		return nil
	}
	trial, err := perfrecord.Start(b.Perf, os.DevNull, b.MaxBytes)
	if err != nil {
		return err
	}
	b.flags = append(b.flags.Without("ldflags"), keepSymbols(slices.Concat(b.envFlags, b.flags))...)
	return trial.Stop()
}

// keepSymbols returns the -ldflags among flags, changed to undo the -s of go run and go test.
// The last one whose pattern matches is the only one that counts, so each must do that.
func keepSymbols(flags goflags.Flags) (ldflags goflags.Flags) {
	for _, f := range slices.Concat(goflags.Flags{{Name: "ldflags"}}, flags) {
		if f.Name == "ldflags" {
			value := strings.TrimSpace(f.Value + " -s=false")
			ldflags = append(ldflags, goflags.Flag{Name: f.Name, Value: value, Args: []string{"-ldflags=" + value}})
		}
	}
	return ldflags
}

// launch starts the program, under perf if that is wanted.
func (p *program) launch(cmd *exec.Cmd, m *recording.Manifest, signals *relay) (err error) {
	if !p.Perf.On() {
		return signals.start(cmd.Start)
	}
	file := filepath.Join(p.dir, recording.PerfDataFile)
	p.perf.Recorder, err = perfrecord.Start(p.Perf, file, p.MaxBytes/perfTextFactor)
	if err != nil {
		return err
	}
	m.Start = time.Now() // the time that perf took to start is not the program's
	if err := signals.start(func() error { return p.perf.Launch(cmd) }); err != nil {
		_ = p.perf.Stop() // its file is discarded
		return err
	}
	p.perf.pid = cmd.Process.Pid
	return nil
}

// finishPerf completes perf's files while the executable is still there, and lists them in the manifest.
func (p *program) finishPerf(m *recording.Manifest) (warnings []string) {
	if p.perf.Recorder == nil {
		return nil
	}
	if err := p.perf.Stop(); errors.Is(err, perfrecord.ErrFull) {
		warnings = append(warnings, "perf reached its size cap, and the program went on without it; "+
			"raise -max-size or lower -perf-rate to keep more")
	} else if err != nil {
		warnings = append(warnings, "perf's samples may be incomplete: "+err.Error())
	}
	if err := writePerfText(p.dir); err != nil {
		warnings = append(warnings, "there is no "+recording.PerfTextFile+", so perf's samples lack the program's "+
			"names: "+err.Error())
	}
	for _, name := range []string{recording.PerfDataFile, recording.PerfTextFile} {
		if info, err := os.Stat(filepath.Join(p.dir, name)); err == nil {
			entry := recording.FileEntry{
				Name: name, Kind: recording.KindPerf, Aggregation: recording.Delta,
				Start: m.Start, End: m.End, Bytes: info.Size(), PID: p.perf.pid,
			}
			if len(warnings) > 0 {
				entry.End = time.Time{} // it is not known
			}
			m.Files = append(m.Files, entry)
		}
	}
	return warnings
}

func writePerfText(dir string) error {
	data, err := os.Open(filepath.Join(dir, recording.PerfDataFile))
	if err != nil {
		return err
	}
	defer data.Close()
	script := perf.ScriptCommand(context.Background(), data)
	script.Args = append(script.Args, "--no-inline") // or it runs addr2line on the debug information for each address
	perfrecord.Shield(script)
	return recording.Replace(filepath.Join(dir, recording.PerfTextFile), func(text io.Writer) error {
		// The thread that started the program was sampled too.
		return perf.Consume(script, func(r io.Reader) error { return perf.CopyWithout(text, r, os.Getpid()) })
	})
}
