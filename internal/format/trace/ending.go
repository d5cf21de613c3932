package trace

import (
	"errors"
	"fmt"
	"io"

	"github.com/goscope/goscope/internal/base/units"
)

// ending says why a file's run of whole generations stops.
type ending struct {
	offset  int64
	cause   error   // io.EOF, errCut, errSecondTrace, or damage
	partial *layout // the generation that was begun and not finished, if any
}

// damage is the ending for a generation that looked whole and proved not to be.
func damage(l *layout, cause error) *ending {
	return &ending{offset: l.start, cause: cause, partial: l}
}

// opened reports whether an unfinished generation was begun at all.
func (e *ending) opened() bool { return e.partial != nil && e.partial.batches > 0 }

// hasEvents reports whether the unfinished generation got past its opening bytes.
func (e *ending) hasEvents() bool { return e.opened() && e.partial.batches > len(e.partial.clocks) }

func (e *ending) cut() bool {
	return errors.Is(e.cause, errCut) || errors.Is(e.cause, io.EOF) && e.hasEvents()
}

func (e *ending) damaged() bool {
	return !e.cut() && !errors.Is(e.cause, io.EOF) && !errors.Is(e.cause, errSecondTrace)
}

// failure explains a file without one whole generation.
func (e *ending) failure(size int64) error {
	switch {
	case e.damaged():
		return fmt.Errorf("the trace is damaged from offset %d, in its first generation: %w\n"+
			"Copy or record it again", e.offset, e.cause)
	case e.cut():
		return fmt.Errorf("the trace is cut short after %s, inside its first generation, whose names and stacks "+
			"come last\n"+
			"Copy it again; if the program ended before the trace was stopped, record it with 'goscope run'",
			units.Bytes(size))
	}
	return errors.New("the trace holds no events: the program ended before the trace was stopped\n" +
		"Record it with 'goscope run', which flushes the trace however the program ends")
}

// warnings says what is missing from a trace whose whole generations fill the
// first kept bytes of the file and last for duration.
func (e *ending) warnings(kept, size int64, duration Time, opts Options) []string {
	covered := "the results cover the " + units.Duration(duration) + " before that"
	lost := fmt.Sprintf("the last %s (%s of the file)", units.Bytes(size-kept), units.Share(size-kept, size))
	var warnings []string
	switch {
	case e.damaged():
		if size < 0 {
			lost = "the rest"
		}
		return []string{fmt.Sprintf("the trace is damaged from offset %d (%v): left out %s; %s", e.offset, e.cause,
			lost, covered)}
	case size >= 0 && size < opts.WrittenSize:
		return []string{fmt.Sprintf("the trace is cut short: of the %s that were recorded, the last %s (%s) are "+
			"missing or incomplete; %s",
			units.Bytes(opts.WrittenSize), units.Bytes(opts.WrittenSize-kept),
			units.Share(opts.WrittenSize-kept, opts.WrittenSize), covered)}
	case e.cut():
		return []string{fmt.Sprintf("the trace is cut short: left out %s, an incomplete generation of up to about a "+
			"second, and anything later is missing; %s", lost, covered)}
	case e.opened() && !opts.Flushed:
		warnings = append(warnings, "the trace was never stopped, so up to a second may be missing at its end; "+
			"'goscope run' stops it on all but a kill or a fatal error")
	}
	if errors.Is(e.cause, errSecondTrace) {
		warnings = append(warnings, fmt.Sprintf("a second trace starts at offset %d and was not read; "+
			"'tail -c +%d' extracts it", e.offset, e.offset+1))
	}
	return warnings
}
