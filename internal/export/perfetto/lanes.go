package perfetto

import (
	"slices"
	"sort"

	"github.com/goscope/goscope/internal/format/trace"
)

// lane is a track that goroutines, or tasks, have one after another.
type lane struct {
	track     trackID
	freeSince trace.Time

	// Of a goroutine's only:
	name    string
	rank    int
	regions trackID // 0 until there is one
}

// lanes holds the free ones, in the order in which they became so.
type lanes struct{ free []*lane }

// take returns a lane that has been free since start, or nil. It spares those
// that have been free for longer, for what began earlier and is yet to come.
func (ls *lanes) take(start trace.Time) *lane {
	i := sort.Search(len(ls.free), func(i int) bool { return ls.free[i].freeSince > start }) - 1
	if i < 0 {
		return nil
	}
	l := ls.free[i]
	ls.free = slices.Delete(ls.free, i, i+1)
	return l
}

// release must be given times that never decrease.
func (ls *lanes) release(l *lane, now trace.Time) {
	l.freeSince = now
	ls.free = append(ls.free, l)
}
