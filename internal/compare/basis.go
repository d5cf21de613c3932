package compare

import (
	"errors"
	"fmt"
	"time"
)

// Per is what sums are divided by.
type Per string

// The bases.
const (
	InTotal      Per = "total"
	PerSecond    Per = "second"
	PerTask      Per = "task"
	PerOperation Per = "operation"
)

// Basis says how the sums were made comparable, and why so.
type Basis struct {
	Per    Per    `json:"per"`
	Task   string `json:"task,omitempty"`
	Reason string `json:"reason"`
	// Asked says that the user chose it.
	Asked bool `json:"-"`
}

func (b Basis) String() string {
	switch b.Per {
	case PerSecond:
		return "per second"
	case PerOperation:
		return "per operation"
	case PerTask:
		if b.Task == AllRequests {
			return "per request"
		}
		return fmt.Sprintf("per %q task", b.Task)
	}
	return "in totals"
}

// AllRequests stands for a server's requests of every endpoint, as the task of a basis.
const AllRequests = "(all requests)"

// enoughTasks keep a rare chore from passing for the program's unit of work.
const enoughTasks = 10

func (c *Comparison) chooseBasis(opts Options) error {
	c.Basis = Basis{Per: opts.Per, Task: opts.Task, Reason: "as -per asks", Asked: true}
	switch {
	case opts.basis != nil:
		c.Basis = *opts.basis
	case opts.Per == "" && len(c.Benchmarks) > 0 && !opts.NeedsProfiles:
		c.Basis = Basis{Per: PerOperation, Reason: "since both ran benchmarks, and only while their timers ran"}
	case opts.Per == PerOperation && (len(c.Benchmarks) == 0 || opts.NeedsProfiles):
		return errors.New("-per operation needs a benchmark that 'goscope test' recorded on both sides, " +
			"and does not go with -type or -o\nLeave out -per")
	case opts.Per == "":
		c.Basis = c.fairBasis()
	case opts.Per == PerSecond && (c.Old.Duration == 0 || c.New.Duration == 0):
		return errors.New("-per second needs a duration, " +
			"and a snapshot or a profile since the process started has none\nLeave out -per")
	case opts.Per == PerTask && opts.Task == "":
		c.Basis.Task = c.commonTask()
		if c.Basis.Task == "" {
			return errors.New("-per task needs a task that both traces complete, and there is none\n" +
				"Mark requests with trace.NewTask, or leave out -per")
		}
	}
	if c.Basis.Per == PerTask {
		c.Old.Tasks, c.New.Tasks = c.old.completed(c.Basis.Task), c.new.completed(c.Basis.Task)
		if c.Old.Tasks == 0 || c.New.Tasks == 0 {
			return fmt.Errorf("-per needs a task that both traces complete, and %q is not one\n"+
				"'goscope report -show tasks' lists them", c.Basis.Task)
		}
	}
	return nil
}

func (c *Comparison) fairBasis() Basis {
	task := c.commonTask()
	was, is := c.old.completed(task), c.new.completed(task)
	// The task stands for the work only if it takes the most time on both sides.
	isWork := min(was, is) >= enoughTasks &&
		(task == AllRequests || c.old.tasks()[0].Name == task && c.new.tasks()[0].Name == task)
	timed := c.Old.Duration > 0 && c.New.Duration > 0
	switch {
	case isWork && c.hasWindow():
		return Basis{Per: PerTask, Task: task, Reason: "since a window's length was chosen, and the load may differ"}
	case isWork && was != is && !c.old.traceIsPartial() && !c.new.traceIsPartial():
		return Basis{Per: PerTask, Task: task, Reason: "since the two completed different numbers of them"}
	case c.Old.Covers == WholeRun && c.New.Covers == WholeRun:
		return Basis{Per: InTotal, Reason: "since both are whole runs"}
	case !timed:
		return Basis{Per: InTotal, Reason: "since there is no duration to divide by"}
	case c.hasWindow():
		return Basis{Per: PerSecond, Reason: "since a window's length was chosen"}
	case c.Old.Covers == c.New.Covers && isRound(c.Old.Duration) && isRound(c.New.Duration):
		return Basis{Per: PerSecond, Reason: "since both lengths look chosen; for whole runs, give -per total"}
	}
	return Basis{Per: InTotal, Reason: "taking both for whole runs; for windows of a live process, give -per second"}
}

func (c *Comparison) hasWindow() bool { return c.Old.Covers == Window || c.New.Covers == Window }

// isRound reports whether a length is one that people ask for, plus the time that a profiler takes to stop.
func isRound(d time.Duration) bool {
	const step = 5 * time.Second
	return d >= step && d%step < 250*time.Millisecond
}

// commonTask returns the task with the most time among those that both sides complete, or "".
func (c *Comparison) commonTask() string {
	// A fix changes which endpoint takes the most time.
	if c.old.IsServer && c.old.completed(AllRequests) > 0 && c.new.completed(AllRequests) > 0 {
		return AllRequests
	}
	for _, task := range c.old.tasks() {
		if c.old.completed(task.Name) > 0 && c.new.completed(task.Name) > 0 {
			return task.Name
		}
	}
	return ""
}

func (in *Input) completed(task string) (count int64) {
	for _, a := range in.tasks() {
		if a.Name == task || task == AllRequests && a.IsRequest {
			count += complete(a)
		}
	}
	return count
}

// divisor returns the units of the basis in a span of an input, or 0 if they are not known.
func (b Basis) divisor(in *Input, span time.Duration) float64 {
	switch b.Per {
	case InTotal:
		return 1
	case PerSecond:
		return span.Seconds()
	}
	tasks, traced := float64(in.completed(b.Task)), in.Trace.Trace.Duration
	if traced == 0 || in.coverage() == WholeRun && !in.traceIsPartial() || (span-traced).Abs() <= traced/10 {
		return tasks
	}
	// Only the trace counts tasks. Over another span, they are taken to come at the same rate.
	return tasks * float64(span) / float64(traced)
}
