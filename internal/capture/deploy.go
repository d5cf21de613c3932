package capture

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/goscope/goscope/internal/capture/goflags"
	"github.com/goscope/goscope/internal/capture/inject"
)

// Build is go build with a sleeping recorder. It returns the status to exit with.
func Build(opts Options) (int, error) {
	opts.sleeps = true
	b, err := newBuild(opts, false)
	if err != nil {
		return 0, err
	}
	defer b.close()
	return b.compileSomehow("build", []helperRole{roleToolexec})
}

// BuildFlag returns the word for GOFLAGS with which the go command does what Build does.
func BuildFlag() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if strings.ContainsAny(self, `'"`) {
		return "", fmt.Errorf("GOFLAGS cannot hold the path %s, which has a quote\nMove goscope elsewhere", self)
	}
	if strings.Contains(self, " ") {
		self = `"` + self + `"`
	}
	return goflags.Join(strings.Join([]string{"-toolexec=" + self, HelperCommand, string(roleAlone)}, " "))
}

// runToolAlone serves a build that goscope did not start. That cannot be repeated, so there is no fallback.
func runToolAlone(argv []string, streams Streams) (int, error) {
	// Each tool says "NAME version RELEASE".
	out, _ := exec.Command(argv[0], "-V").Output()
	_, release, _ := strings.Cut(string(out), " version ")
	method, reason := inject.BestMethod(strings.TrimSpace(release), os.Getenv("GOOS"))
	if method != inject.Full {
		method = inject.None
		if strings.HasPrefix(filepath.Base(argv[0]), "link") && len(argv) > 2 {
			fmt.Fprintf(streams.Stderr, "goscope: warning: this binary has no recorder, since %s; "+
				"'goscope build' can add one\n", reason)
		}
	}
	status, err := runTool(plan{Method: method, Sleeps: true}, argv, streams)
	if _, ok := errors.AsType[*inject.MisfitError](err); ok {
		err = fmt.Errorf("%w\nBuild with 'goscope build', which then adds the recorder in another way", err)
	}
	return status, err
}
