package trial

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Report is the part of goscope's JSON that is scored. It has types of its own, so that a renamed field is a miss.
type Report struct {
	Findings []finding
	Tasks    []task
}

type place struct{ Func string }

type finding struct {
	ID, Task string
	Culprit  place
}

type task struct {
	Name, Kind string
	Handler    place
	Count      int
	P50        time.Duration `json:"p50_ns"`
}

// ReadReport asks goscope about a recording.
func ReadReport(ctx context.Context, goscope, recording string) (r Report, err error) {
	var complaints strings.Builder
	cmd := exec.CommandContext(ctx, goscope, "report", "-json", "-no-compiler", recording)
	cmd.Stderr = &complaints
	output, err := cmd.Output()
	if err != nil {
		return r, fmt.Errorf("%v: %w\n%s", cmd, err, &complaints)
	}
	err = json.Unmarshal(output, &r)
	return r, err
}

func (r Report) first() string {
	if len(r.Findings) == 0 {
		return "no finding"
	}
	return r.Findings[0].ID + " in " + r.Findings[0].Culprit.Func
}

// taskOf finds an endpoint by its handler, or else by its route. Of several tasks it takes the one with most requests.
func (r Report) taskOf(e Measured) (task, bool) {
	matches := r.tasksWhere(func(t task) bool { return t.Handler.Func == e.Handler })
	if len(matches) == 0 {
		matches = r.tasksWhere(func(t task) bool { return namesRoute(t.Name, e.Route) })
	}
	if len(matches) == 0 {
		return task{}, false
	}
	return slices.MaxFunc(matches, func(a, b task) int { return a.Count - b.Count }), true
}

func (r Report) tasksWhere(test func(task) bool) []task {
	return slices.DeleteFunc(slices.Clone(r.Tasks), func(t task) bool { return !test(t) })
}

// namesRoute also accepts a pattern without its method, and a gRPC method without its first slash.
func namesRoute(name, route string) bool {
	_, pattern, hasMethod := strings.Cut(route, " ")
	return name == route || hasMethod && name == pattern || "/"+name == route
}
