package recording

import "time"

// Length is the wall time that was recorded, or 0 if that is not known.
func (m *Manifest) Length() time.Duration {
	if m.Start.IsZero() || m.End.IsZero() {
		return 0
	}
	return max(0, m.End.Sub(m.Start))
}

// Unfinished reports whether the recording is still being made, or its writer was killed.
func (m *Manifest) Unfinished() bool { return !m.Start.IsZero() && m.End.IsZero() }

// Outlasts reports whether the recording goes on where its trace, of the given length, has nothing.
func (m *Manifest) Outlasts(traced time.Duration) bool {
	// A tracer starts and stops a moment apart from the window, more so across a network.
	const moment, share = 250 * time.Millisecond, 20
	switch {
	case m.Start.IsZero():
		return false
	case m.Unfinished() || !m.TraceFlushed:
		return true
	case m.Producer == ByRun || m.Trigger != "":
		// The rest is the process starting and exiting, or a flight recorder's older profiles.
		return false
	}
	return m.Length()-traced > max(moment, m.Length()/share)
}
