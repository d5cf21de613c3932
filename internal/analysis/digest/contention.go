package digest

import (
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/format/dump"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/stack"
)

// Contention is both sides of waiting. A side is nil if its profile is missing.
type Contention struct {
	// LockHolders made others wait, and come from the mutex profile.
	LockHolders *Waits `json:"lock_holders,omitempty"`
	// The waiters come from the block profile.
	LockWaiters  *Waits `json:"lock_waiters,omitempty"`
	OtherWaiters *Waits `json:"other_waiters,omitempty"`
}

// Waits is time summed over the goroutines that waited.
type Waits struct {
	Span
	Total time.Duration `json:"total_ns"`
	Sites []Wait        `json:"sites"`
}

// Wait is the waiting at a line, or that which a line's unlock ended.
type Wait struct {
	stack.Place
	On    string        `json:"on,omitempty"`
	Count int64         `json:"count"`
	Total time.Duration `json:"total_ns"`
}

func (d *digester) readContention() {
	c, blocking := new(Contention), d.file(recording.KindBlock)
	if p := d.view(blocking, profile.Block, ""); p != nil {
		onLock := func(wanted bool) func(stack.Stack) (string, bool) {
			return func(frames stack.Stack) (string, bool) {
				state := dump.StateOf(frames)
				return state, strings.Contains(state, "Mutex") == wanted
			}
		}
		c.LockWaiters, c.OtherWaiters = d.waits(p, onLock(true)), d.waits(p, onLock(false))
	}
	// A lone file that could be either counts once.
	if holding := d.file(recording.KindMutex); holding != nil && holding != blocking {
		d.Whole.LockHolders = d.view(holding, profile.Mutex, "")
		c.LockHolders = d.waits(d.Whole.LockHolders, lockKind)
	}
	if *c != (Contention{}) {
		d.Contention = c
	}
}

// RuntimeLock is what a wait for a lock inside the runtime is on.
const RuntimeLock = "runtime lock"

func lockKind(frames stack.Stack) (string, bool) {
	name := frames[0].Func
	switch {
	case strings.HasPrefix(name, "runtime."):
		return RuntimeLock, true
	case strings.Contains(name, "RWMutex"):
		return "sync.RWMutex", true
	case strings.Contains(name, "Mutex"):
		return "sync.Mutex", true
	}
	return "", true
}

// isProfilers marks the waits that only recording causes.
func isProfilers(f stack.Frame) bool {
	return stack.IsRecorder(f.Func) || stack.Package(f.Func) == "runtime/trace" && !stack.IsWrapper(f.Func) ||
		f.Func == "runtime/pprof.StopCPUProfile"
}

func (d *digester) waits(p *profile.Profile, kindOf func(stack.Stack) (string, bool)) *Waits {
	w := &Waits{Span: Span{p.Duration}, Sites: []Wait{}}
	for i, site := range p.Sites(func(frames stack.Stack, _ int) (string, bool) {
		kind, ok := kindOf(frames)
		return kind, ok && !slices.ContainsFunc(frames, isProfilers)
	}) {
		w.Total += time.Duration(site.Value)
		if i < d.Top {
			w.Sites = append(w.Sites, Wait{site.Place(), site.Kind, site.Count, time.Duration(site.Value)})
		}
	}
	return w
}
