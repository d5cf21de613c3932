package viewer

import (
	"context"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"
)

// cache keeps the answers that were used last. Each takes a pass over the trace
// on every core, so they are worked out one at a time.
type cache struct {
	*lru.Cache[any, any]
	working *semaphore.Weighted
}

func newCache() *cache {
	const size = 12
	kept, _ := lru.New[any, any](size) // only a size below 1 fails
	return &cache{kept, semaphore.NewWeighted(1)}
}

func cached[T any](ctx context.Context, c *cache, key any, work func() (*T, error)) (*T, error) {
	if value, ok := c.Get(key); ok {
		return value.(*T), nil
	}
	if err := c.working.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer c.working.Release(1)
	if value, ok := c.Get(key); ok {
		return value.(*T), nil
	}
	value, err := work()
	if err == nil {
		c.Add(key, value)
	}
	return value, err
}
