package render

import (
	"fmt"
	"strings"

	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/holders"
	"github.com/goscope/goscope/internal/stack"
)

var snapshotMoments = map[holders.Cause]string{
	holders.AtExit: "at the exit", holders.AtDuration: "at the end", holders.AtSignal: "before the signal",
}

func (t *text) holderItems() {
	if m := t.Memory; m != nil && len(m.Holders) > 0 && !m.Snapshot.CameLate && m.Snapshot.Bytes >= worthALine {
		when := onlyIf(!m.Snapshot.AtEnd, " after "+units.Duration(m.Snapshot.At))
		t.item("Held", fmt.Sprintf("%s%s, %s of it by %s", units.Bytes(m.Snapshot.Bytes), when,
			units.Share(m.Holders[0].Bytes, m.Snapshot.Bytes), stack.Tidy(m.Holders[0].Path)))
	}
}

func (t *text) holders() {
	s := t.Memory.Snapshot
	when, ok := snapshotMoments[s.Cause]
	if !ok || !s.AtEnd {
		when = "after " + units.Duration(s.At)
	}
	t.heading("Holders", fmt.Sprintf("of %s in %s, %s", units.Bytes(s.Bytes), units.Plural(s.Objects, "object"), when))
	for _, caveat := range s.Caveats {
		t.say(strings.ToUpper(caveat[:1]) + caveat[1:] + ".")
	}
	if s.CameLate {
		return
	}
	table := newTable("share", "bytes", "objects", "path ", "allocated by ").withExtra("type ")
	for _, h := range t.Memory.Holders {
		table.add(units.Share(h.Bytes, s.Bytes), units.Bytes(h.Bytes), units.Count(h.Objects), stack.Tidy(h.Path),
			stack.Short(h.AllocatedBy.Func), stack.ShortType(h.Type))
		if h.Calls > 1 {
			table.annotate("in " + units.Plural(h.Calls, "call") + " under way")
		}
		if h.KeepsArrays() {
			table.annotate(h.Short.String())
		}
	}
	t.table(table)
	t.say("What several hold counts once: for a global before a local, and then for the shortest path.")
}
