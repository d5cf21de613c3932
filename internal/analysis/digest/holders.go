package digest

import (
	"slices"

	"github.com/goscope/goscope/internal/format/holders"
)

// Snapshot is the heap at the instant at which its holders were found.
type Snapshot struct {
	holders.Taking
	Bytes   int64 `json:"bytes"`
	Objects int64 `json:"objects"`
	// CameLate says that the program had let go of its heap before it.
	CameLate bool     `json:"came_late,omitempty"`
	Caveats  []string `json:"caveats"`
}

func (d *digester) readHolders(m *Memory) {
	stored, err := d.recording.Holders()
	d.note(err)
	if stored == nil {
		return
	}
	s := &Snapshot{Taking: stored.Taking, CameLate: stored.CameLate(), Caveats: append([]string{}, stored.Caveats()...)}
	s.Bytes, s.Objects = stored.Total()
	all := slices.DeleteFunc(stored.Holders(), func(h holders.Holder) bool { return h.Bytes < s.Bytes/1000 })
	m.Snapshot, m.Holders = s, all[:min(d.Top, len(all))]
	if stored.TellsInUse() && m.Breakdown != nil {
		m.Breakdown = m.Breakdown.WithLive(s.Bytes)
	}
}
