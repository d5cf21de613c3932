package timeline

import "github.com/goscope/goscope/internal/format/trace"

// amounts has an integral over time for each class, or for marks a count. The last is for gaps.
type amounts [Classes + 1]float64

// meter integrates records.
type meter struct {
	sums, levels amounts
	// Each level is in the sums up to its time in since, and the span up to now.
	since     [Classes + 1]trace.Time
	hasLevels bool
	span      Class
	now       trace.Time
}

func (m *meter) take(r *record) {
	switch t := r.tag; {
	case t >= stateSpan:
		m.endSpan(r.time)
		m.span = classOfSpan[t]
	case t >= wakeMark:
		m.sums[t-wakeMark]++
	case t >= setLevel:
		*m.levelAt(Class(t-setLevel), r.time) = float64(int64(r.other))
	default:
		*m.levelAt(Class(t)/(Classes+1), r.time)--
		*m.levelAt(Class(t)%(Classes+1), r.time)++
	}
}

func (m *meter) endSpan(at trace.Time) {
	m.sums[m.span] += float64(at - m.now)
	m.now = at
}

// levelAt integrates a level up to a time, so that it may be changed.
func (m *meter) levelAt(class Class, at trace.Time) *float64 {
	m.sums[class] += m.levels[class] * float64(at-m.since[class])
	m.since[class], m.hasLevels = at, true
	return &m.levels[class]
}

// sumsAt takes a time that no record so far lies after.
func (m *meter) sumsAt(at trace.Time) [Classes]float64 {
	m.endSpan(at)
	for class := Class(0); m.hasLevels && class < Classes; class++ {
		m.levelAt(class, at)
	}
	return [Classes]float64(m.sums[:Classes])
}

// blockMeter integrates the records of a block, as far as it is asked to.
type blockMeter struct {
	meter
	coming record
	rest   []byte
	more   bool // coming has yet to take effect
}

func (m *blockMeter) begin(data []byte) {
	*m = blockMeter{meter: meter{span: Classes}, rest: data}
	m.step()
}

func (m *blockMeter) step() {
	m.more = len(m.rest) > 0
	if m.more {
		m.rest = m.coming.next(m.rest)
	}
}

// advance takes the records before a time.
func (m *blockMeter) advance(to trace.Time) {
	for m.more && m.coming.time < to {
		m.take(&m.coming)
		m.step()
	}
}
