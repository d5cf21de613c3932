package compare

import (
	"math"
	"time"
)

const (
	// noiseFloor is how far two runs of one program differ on an ordinary machine.
	noiseFloor = 0.10
	// deviations is strict because a diff looks at many functions, of which some would pass a 95% test by chance.
	deviations = 3
	// leastTime is about what one unlucky turn of the system's scheduler costs.
	leastTime = 5 * time.Millisecond
)

// Change is one figure on both sides. The field that holds it names its unit.
type Change struct {
	Old float64 `json:"old"`
	New float64 `json:"new"`
	// Delta is 0.05 for +5%. It is nil for growth from zero.
	Delta       *float64 `json:"delta,omitempty"`
	WithinNoise bool     `json:"within_noise"`
	// These mark a percentile that falls among unfinished instances, and so may be higher.
	OldAtLeast bool `json:"old_at_least,omitempty"`
	NewAtLeast bool `json:"new_at_least,omitempty"`
	// These are the most by which a figure may be too high, for counting what the other does not.
	OldExcess, NewExcess float64 `json:"-"`
	// Per is empty for a level, such as a percentile, which is never divided.
	Per    Per    `json:"per,omitempty"`
	Source string `json:"source,omitempty"`

	oldDoubt, newDoubt float64
	// noise is how far the figures may differ by chance, and at least slack. starved is what a busy machine may add.
	noise, slack, starved float64
}

// MayBeWithin reports whether noise could be all that takes the growth over a limit.
func (c *Change) MayBeWithin(limit float64) bool { return c.New-c.noise-c.starved <= c.Old*(1+limit) }

// amount is a figure as one side measured it.
type amount struct {
	value float64
	// span is the wall time that a sum covers, or 0 if that is not known.
	span time.Duration
	// variance comes from sampling: a sum of n samples of size q has n·q².
	variance float64
	// slack is a change too small to mean anything, whatever its percentage.
	slack float64
	// doubt is the variance that a gate must allow for.
	doubt float64
}

func (a amount) over(divisor float64) amount {
	square := divisor * divisor
	return amount{a.value / divisor, a.span, a.variance / square, a.slack / divisor, a.doubt / square}
}

// timeOver is a time that was summed over a span.
func timeOver(sum, span time.Duration) amount {
	return amount{value: float64(sum), span: span, slack: float64(max(leastTime, span/100))}
}

// level compares figures as they are.
func level(was, is amount) *Change {
	c := &Change{oldDoubt: was.doubt, newDoubt: is.doubt, slack: max(was.slack, is.slack)}
	c.set(was.value, is.value, math.Hypot(noiseFloor*was.value, deviations*math.Sqrt(was.variance+is.variance)))
	return c
}

func (c *Change) set(was, is, noise float64) {
	c.Old, c.New, c.Delta, c.noise = was, is, nil, max(noise, c.slack)
	if c.Old != 0 {
		c.Delta = new((c.New - c.Old) / c.Old)
	} else if c.New == 0 {
		c.Delta = new(0.0)
	}
	c.WithinNoise = c.size() <= c.noise
}

// sum compares sums on the comparison's basis. It returns nil if a side cannot be put on it.
func (c *Comparison) sum(was, is amount) *Change {
	wasUnits, isUnits := c.Basis.divisor(c.old, was.span), c.Basis.divisor(c.new, is.span)
	if wasUnits == 0 || isUnits == 0 {
		return nil
	}
	change := level(was.over(wasUnits), is.over(isUnits))
	change.Per = c.Basis.Per
	return change
}

func (c *Change) size() float64 { return math.Abs(c.New - c.Old) }
