package timeline

import (
	"context"

	"github.com/goscope/goscope/internal/format/trace"
)

// FoundLog is a log, and who wrote it.
type FoundLog struct {
	Log
	Goroutine uint64 `json:"goroutine"`
}

// FindLogs returns the first logs whose category or message passes a test.
func (x *Index) FindLogs(ctx context.Context, matches func(string) bool, limit int) ([]FoundLog, error) {
	found := []FoundLog{}
	x.logs.each(x.store, new(Search), func(item Item) bool {
		log := Log{item.Start, x.symbols.Name(trace.NameID(item.ID)), x.message(item.data)}
		if matches(log.Category) || matches(log.Message) {
			found = append(found, FoundLog{log, item.Goroutine})
		}
		return len(found) < limit && ctx.Err() == nil
	})
	return found, x.store.err()
}
