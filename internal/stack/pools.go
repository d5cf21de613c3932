package stack

import "slices"

// pools says what limits each pool, by a function that waits for it. One that is built on another comes first.
var pools = []struct{ waits, setting string }{
	{"github.com/jackc/pgx/v5/pgxpool.(*Pool).Acquire", "pgxpool's MaxConns (pool_max_conns)"},
	{"github.com/redis/go-redis/v9/internal/pool.(*ConnPool).waitTurn", "go-redis's PoolSize"},
	{"github.com/gomodule/redigo/redis.(*Pool).waitVacantConn", "redigo's Pool.MaxActive"},
	{sqlPool, "DB.SetMaxOpenConns"},
	{transportsPool, "the Transport's MaxConnsPerHost"},
	{errgroupGo, "the errgroup's SetLimit"},
	{"golang.org/x/sync/semaphore.(*Weighted).Acquire", "the semaphore's size"},
}

const (
	sqlPool        = "database/sql.(*DB).conn"
	transportsPool = "net/http.(*Transport).getConn"
	errgroupGo     = "golang.org/x/sync/errgroup.(*Group).Go"
)

// FeedsErrgroup reports whether the stack starts a goroutine of an errgroup, or waits until it may.
func (s Stack) FeedsErrgroup() bool { return s.Has(errgroupGo) }

// PoolSetting returns what limits the pool that a blocked stack may wait for, or "" if it is no known one.
func (s Stack) PoolSetting() string {
	awaits := func(f Frame) bool { return f.Meaning().Has(AwaitsPool) || f.Func == transportsPool }
	// A pool also opens connections, deeper down.
	const nearby = 4
	if !slices.ContainsFunc(s[:min(len(s), nearby)], awaits) {
		return ""
	}
	for _, pool := range pools {
		if s.Has(pool.waits) {
			return pool.setting
		}
	}
	return ""
}

// GivesBack reports whether the waker of a goroutine that waits for a pool hands it a place that was in use.
func (s Stack) GivesBack() bool { return !s.OpensConnection() && !s.Has("context.(*cancelCtx).cancel") }

// OpensConnection reports whether the waker of a goroutine that waits for a pool has opened a new connection for it,
// and not given one back.
func (s Stack) OpensConnection() bool {
	return s.Calls("net/http.(*Transport).dialConnFor", "database/sql.(*DB).connectionOpener")
}
