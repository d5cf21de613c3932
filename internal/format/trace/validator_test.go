package trace_test

import (
	"errors"
	"fmt"

	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
)

// validator checks what the stream promises its consumers, whatever the input.
type validator struct {
	now   trace.Time
	spans map[slab.Slot]openSpan
	ended bool
	err   error
}

type openSpan struct {
	state trace.State
	since trace.Time
}

func (v *validator) Consume(c *trace.Chunk) {
	if v.spans == nil {
		v.spans = map[slab.Slot]openSpan{}
	}
	for _, e := range c.Events() {
		if problem := v.check(&e); problem != "" && v.err == nil {
			v.err = fmt.Errorf("%s: %+v", problem, e)
		}
		c.Symbols.Stack(e.Stack)
		c.Symbols.Name(e.Name)
	}
}

func (v *validator) check(e *trace.Event) string {
	span, live := v.spans[e.G]
	_, ownerLive := v.spans[e.StackOwner()]
	switch {
	case v.ended:
		return "an event follows the end"
	case e.Time < v.now:
		return "time goes back"
	case !ownerLive && e.StackOwner() != slab.None && e.Kind != trace.GoFound:
		return "a goroutine acts that is not alive"
	}
	v.now, v.ended = e.Time, e.Kind == trace.TraceEnd
	switch {
	case e.Kind == trace.GoFound || e.Kind == trace.GoCreate:
		if live || e.G == slab.None {
			return "the slot is taken"
		}
		v.spans[e.G] = (openSpan{e.To, e.Time})
		if e.Kind == trace.GoFound {
			v.spans[e.G] = openSpan{e.To, 0}
		}
	case trace.Transitions.Has(e.Kind):
		if !live || span != (openSpan{e.From, e.Since()}) {
			return "a transition does not close the open span"
		}
		v.spans[e.G] = (openSpan{e.To, e.Time})
		if e.Kind == trace.GoExit || e.Kind == trace.GoCut {
			delete(v.spans, e.G)
		}
	case e.From != trace.NotExist || e.To != trace.NotExist:
		return "a state changes without a transition"
	case v.ended && len(v.spans) > 0:
		return "spans are left open"
	}
	return ""
}

func (v *validator) verdict() error {
	if v.err == nil && !v.ended {
		return errors.New("the stream has no end")
	}
	return v.err
}
