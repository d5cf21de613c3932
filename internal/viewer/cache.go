package viewer

import (
	"context"
	"slices"
	"sync"
)

// cache keeps the answers that were used last. Each takes a pass over the trace
// on every core, so they are worked out one at a time.
type cache struct {
	working chan struct{}
	mu      sync.Mutex
	entries []cacheEntry // the last used first
}

type cacheEntry struct{ key, value any }

const cacheSize = 12

func newCache() *cache { return &cache{working: make(chan struct{}, 1)} }

func (c *cache) get(key any) (any, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.entries, func(e cacheEntry) bool { return e.key == key })
	if i < 0 {
		return nil, false
	}
	found := c.entries[i]
	c.entries = slices.Insert(slices.Delete(c.entries, i, i+1), 0, found)
	return found.value, true
}

func cached[T any](ctx context.Context, c *cache, key any, work func() (*T, error)) (*T, error) {
	if value, ok := c.get(key); ok {
		return value.(*T), nil
	}
	select {
	case c.working <- struct{}{}:
		defer func() { <-c.working }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if value, ok := c.get(key); ok {
		return value.(*T), nil
	}
	value, err := work()
	if err == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.entries = slices.Insert(c.entries[:min(len(c.entries), cacheSize-1)], 0, cacheEntry{key, value})
	}
	return value, err
}
