package probe

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
)

// Target is a running process, or else a binary to start.
type Target struct {
	PID  int
	Path string
}

// PlanTarget plans for the binary that a command line starts, or without one, for a process.
func PlanTarget(pid int, command []string, pattern *regexp.Regexp) (*Plan, Target, error) {
	if len(command) == 0 {
		plan, err := PlanProcess(pid, pattern)
		return plan, Target{PID: pid}, err
	}
	path, err := exec.LookPath(command[0])
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return nil, Target{}, fmt.Errorf("%w; give the path of a binary that 'go build' made, such as ./server", err)
	}
	plan, err := PlanFile(path, pattern)
	return plan, Target{Path: path}, err
}
