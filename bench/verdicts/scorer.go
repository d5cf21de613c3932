package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/verdict"
)

// scorer runs goscope as a user would, on the recordings in one folder.
type scorer struct {
	goscope, folder string
	oneCore         bool
}

// input is the form in which a recording is reported on.
type input string

const (
	whole      input = "recording"
	bareTrace  input = "trace"
	anonymized input = "anonymized"
)

type report struct {
	Findings []verdict.Finding
	Trace    struct {
		Duration time.Duration `json:"duration_ns"`
	}
}

// record makes those of a program's recordings that are not there yet.
func (s scorer) record(p program, procs string) {
	for _, v := range p.variants() {
		path := filepath.Join(s.folder, p.name(v))
		if exists(path) {
			continue
		}
		args := []string{"."}
		switch {
		case v == fixed && exists(filepath.Join(p.Program, "fixed.mod")):
			args = []string{"-modfile=fixed.mod", "."}
		case v == fixed:
			args = []string{".", "-fixed"}
		}
		cmd := exec.Command(s.goscope, append([]string{"run", "-duration", "20s", "-o", path, "-trimpath"}, args...)...)
		cmd.Dir, cmd.Env = p.Program, append(os.Environ(), "GOMAXPROCS="+procs)
		out, err := cmd.CombinedOutput()
		if hangs := v == slow && slices.Contains(p.Findings, verdict.Deadlock); err != nil && !hangs {
			log.Fatalf("%v in %s: %v\n%s", cmd, p.Program, err, out)
		}
	}
}

const storedFolder = "bench/verdicts/testdata"

// store keeps as zips the recordings of the programs that are small enough for the repository.
func (s scorer) store(cases []program, folder string) {
	const largest = 100_000
	// These are the smallest of their ids.
	large := []string{"jsonlines", "retryablehttp-account-sync", "goyaml-host-inventory", "bbolt-contact-import",
		"redigo-webhook-relay"}
	check(cmp.Or(os.RemoveAll(folder), os.MkdirAll(folder, 0o755)))
	for _, p := range cases {
		for _, v := range p.variants() {
			zip := filepath.Join(folder, p.name(v)+".zip")
			check(s.export("-o", zip, filepath.Join(s.folder, p.name(v))))
			info, err := os.Stat(zip)
			check(err)
			if info.Size() > largest && !slices.Contains(large, filepath.Base(p.Program)) {
				check(os.Remove(zip))
				break // a twin is of no use alone
			}
		}
	}
}

func (s scorer) export(args ...string) error {
	cmd := exec.Command(s.goscope, append([]string{"export", "-format", "zip"}, args...)...)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%v: %w\n%s", cmd, err, out)
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (s scorer) report(path string, in input) (r report, err error) {
	switch in {
	case whole:
	case bareTrace:
		path = filepath.Join(path, "trace.out")
	case anonymized:
		dir, err := os.MkdirTemp("", "verdicts")
		if err != nil {
			return r, err
		}
		defer os.RemoveAll(dir)
		shared := filepath.Join(dir, "shared.zip")
		if err := s.export("-anonymize", "-o", shared, path); err != nil {
			return r, err
		}
		path = shared
	default:
		return r, fmt.Errorf("there is no input %q", in)
	}
	out, err := exec.Command(s.goscope, "report", "-json", "-no-compiler", path).Output()
	if err != nil {
		return r, fmt.Errorf("report on %s: %w", path, err)
	}
	return r, json.Unmarshal(out, &r)
}

// score judges every recording that is there.
func (s scorer) score(cases []program, in input) (*result, error) {
	all := &result{input: in}
	for _, p := range cases {
		reports := map[variant]report{}
		for _, v := range p.variants() {
			paths, _ := filepath.Glob(filepath.Join(s.folder, p.name(v)+"*")) // a folder or a zip
			if len(paths) == 0 {
				continue
			}
			r, err := s.report(paths[0], in)
			if err != nil {
				return nil, err
			}
			j := judgement{program: p, variant: v, findings: r.Findings}
			switch {
			case in == anonymized:
				original, err := s.report(paths[0], whole)
				if err != nil {
					return nil, err
				}
				j.right = slices.Equal(outline(r.Findings), outline(original.Findings))
			case v == slow && (!s.oneCore || !p.NeedsCores):
				j.right = p.isNamedBy(r.Findings)
			default:
				j.right = p.isClearedBy(r.Findings)
			}
			reports[v] = r
			all.judgements = append(all.judgements, j)
		}
		if in == whole && len(reports) == 2 {
			all.compareCost(p, reports[slow], reports[fixed])
		}
	}
	return all, nil
}

// outline is what of some findings does not depend on names.
func outline(findings []verdict.Finding) (lines []string) {
	for _, f := range findings {
		line := fmt.Sprint(f.ID, f.Severity, f.Cost.Round(time.Millisecond), f.Culprit.Line, f.Inside.Line,
			outline(f.Symptoms))
		lines = append(lines, line)
	}
	return lines
}
