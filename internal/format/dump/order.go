package dump

import (
	"bytes"
	"slices"
)

// orderer hands lines to the parser oldest first. A log that lists the newest first gives itself away at the first
// header of a goroutine, which there comes after a function that comes after a file.
type orderer struct {
	parser            *parser
	held              []heldLine
	decided, reversed bool
}

type heldLine struct{ field, text []byte }

// mostHeld is more lines than one goroutine has, with those of others in between.
const mostHeld = 8192

func (o *orderer) line(field, text []byte) {
	if o.decided && !o.reversed {
		o.parser.line(field, text)
		return
	}
	o.held = append(o.held, heldLine{bytes.Clone(field), bytes.Clone(text)})
	switch {
	case o.decided:
	case findHeader(text).id != nil || bytes.Contains(text, []byte(" profile: total ")):
		o.decided, o.reversed = true, o.endsInReverse(field)
		if !o.reversed {
			o.flush()
		}
	case len(o.held) == 2*mostHeld:
		for _, l := range o.held[:mostHeld] {
			o.parser.line(l.field, l.text)
		}
		o.held = slices.Delete(o.held, 0, mostHeld)
	}
}

func (o *orderer) endsInReverse(field []byte) bool {
	sawFunction := false
	for _, l := range slices.Backward(o.held[:len(o.held)-1]) {
		switch {
		case len(l.field) > 0 && !bytes.Equal(l.field, field):
		case countedHeader.Match(l.text) || countedFrame.Match(l.text):
			return countedHeader.Match(l.text)
		case findFile(l.text, false).path != nil:
			return sawFunction
		case findCall(l.text, false).name != nil:
			sawFunction = true
		}
	}
	return false
}

func (o *orderer) flush() {
	if o.reversed {
		slices.Reverse(o.held)
	}
	for _, l := range o.held {
		o.parser.line(l.field, l.text)
	}
	o.held = nil
}
