// Package probe counts and times the calls of a running Go program with uprobes.
//
// It uses no return probe: that replaces a return address on the stack, and Go
// crashes when it next walks or moves that stack.
package probe

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strconv"

	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/capture/probe/gobin"
)

// maxProbes keeps a careless pattern from slowing every call of a live service.
const maxProbes = 1000

const inlineAdvice = "mark it //go:noinline or build with -gcflags=all=-l"

var threadGroup = regexp.MustCompile(`(?m)^Tgid:\s+(\d+)`)

// Plan is what will be probed in an executable.
type Plan struct {
	Binary   *gobin.Binary
	Funcs    []gobin.Func
	Warnings []string

	// file stays open, so that the probes go into the very file that was read.
	file *os.File
}

// PlanProcess plans for the executable of a process, even if that has been
// deleted or lies in a container.
func PlanProcess(pid int, pattern *regexp.Regexp) (*Plan, error) {
	if err := supported(); err != nil {
		return nil, err
	}
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)) // opening the executable says what is wrong
	if owner := threadGroup.FindSubmatch(status); owner != nil && string(owner[1]) != strconv.Itoa(pid) {
		return nil, fmt.Errorf("%d is a thread of process %s; give that id to -pid", pid, owner[1])
	}
	plan, err := PlanFile(fmt.Sprintf("/proc/%d/exe", pid), pattern)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("no program runs as process %d; check the id with ps", pid)
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("privileges are missing to read the executable of process %d; run goscope with sudo",
			pid)
	}
	return plan, err
}

// PlanFile plans for the functions of an executable that match a pattern.
func PlanFile(path string, pattern *regexp.Regexp) (*Plan, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	p := &Plan{file: file, Warnings: []string{}}
	p.Binary, err = gobin.Read(file)
	if err == nil {
		err = p.choose(p.Binary.Find(pattern))
	}
	if err != nil {
		p.Close()
		return nil, fmt.Errorf("cannot probe %s: %w", path, err)
	}
	return p, nil
}

// Close releases the executable.
func (p *Plan) Close() { _ = p.file.Close() }

func (p *Plan) choose(found []gobin.Func) error {
	if len(found) == 0 {
		return errors.New("no function matches the pattern; names are as in a profile, such as " +
			"main.(*Server).handle, and one that is unused or optimised away leaves no trace")
	}
	warn := func(format string, args ...any) { p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...)) }
	for _, f := range found {
		switch {
		case f.Refusal != "":
			warn("%s is not probed, because %s; probe its caller", f.Name, f.Refusal)
			continue
		case len(f.Bodies) == 0:
			warn("%s was inlined into %s, and has no code of its own; probe the caller, or %s", f.Name,
				some(f.InlinedInto), inlineAdvice)
			continue
		case len(f.InlinedInto) > 0:
			warn("%s was inlined into %s, and those calls are not counted; to see them, %s", f.Name,
				some(f.InlinedInto), inlineAdvice)
		}
		if len(f.Copies) > 0 {
			warn("%s also runs as %s, where the function around it was inlined, and those calls are not counted; "+
				"widen the pattern", f.Name, some(f.Copies))
		}
		if why := untimed(f); why != "" {
			warn("%s is counted as it returns, and not timed, because %s", f.Name, why)
		} else if slices.ContainsFunc(f.Bodies, func(b gobin.Body) bool { return b.TailJump }) {
			warn("%s can end by jumping to another function, whose time is not included", f.Name)
		}
		p.Funcs = append(p.Funcs, f)
	}
	if len(p.Funcs) == 0 {
		return errors.New(p.Warnings[0])
	}
	if n := len(p.sites()); n > maxProbes {
		return fmt.Errorf("the pattern matches %s, which need %s probes, and the limit is %s; "+
			"narrow it, as in '^main\\.handle$'",
			units.Plural(len(p.Funcs), "function"), units.Count(n), units.Count(maxProbes))
	}
	if !p.Binary.KnowsInlining() {
		warn("goscope cannot tell what %s inlined, and inlined calls are not counted; upgrade goscope",
			p.Binary.GoVersion)
	}
	return nil
}

func some(names []string) string { return units.FirstFew(names, 3) }

// untimed says why a function can only be counted, if that is so.
func untimed(f gobin.Func) string {
	for _, body := range f.Bodies {
		if body.Untimed != "" {
			return body.Untimed
		}
	}
	return ""
}

// A site's cookie is the index of its function, shifted past these bits.
const (
	siteExit = 1 << iota
	siteCountOnly
	siteByThread
	siteBits = iota
)

type site struct{ fileOffset, cookie uint64 }

func (p *Plan) sites() (sites []site) {
	for i, f := range p.Funcs {
		for _, body := range f.Bodies {
			cookie := uint64(i) << siteBits
			if body.Assembly {
				cookie |= siteByThread
			}
			if untimed(f) != "" {
				cookie |= siteCountOnly
			} else {
				sites = append(sites, site{p.Binary.FileOffset(body.Entry), cookie})
			}
			for _, exit := range body.Exits {
				sites = append(sites, site{p.Binary.FileOffset(exit), cookie | siteExit})
			}
		}
	}
	return sites
}
