// Package desk keeps tickets in PostgreSQL, and who works on them in Redis.
package desk

import (
	"context"
	_ "embed" // the schema
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/redis/go-redis/v9"
)

//go:embed schema.sql
var schema string

// Config says where the stores are, and which problem is on.
type Config struct{ Problem, Database, Redis, Backend, BackendCA string }

// Desk is everything that the handlers need.
type Desk struct {
	Library  *Library
	Policies *Policies

	config  Config
	db      *pgxpool.Pool
	redis   *redis.Client
	backend *backend
}

// Open connects to the stores, and fills the database afresh.
func Open(ctx context.Context, config Config) (*Desk, error) {
	pool, err := pgxpool.ParseConfig(config.Database)
	if err != nil {
		return nil, err
	}
	pool.MaxConns = 16
	options := &redis.Options{Addr: config.Redis, PoolSize: 16, MinIdleConns: 2, PoolTimeout: time.Minute}
	switch config.Problem {
	case "open-transaction":
		pool.MaxConns = 3
	case "long-watch":
		options.PoolSize = 2
	}
	pool.MinConns = 3
	d := &Desk{config: config, redis: redis.NewClient(options), Library: newLibrary(config.Problem == "fuzzy-scan")}
	if d.db, err = pgxpool.NewWithConfig(ctx, pool); err != nil {
		return nil, err
	}
	if d.backend, err = newBackend(config.Backend, config.BackendCA); err != nil {
		return nil, err
	}
	d.Policies = &Policies{backend: d.backend, fetchLocked: config.Problem == "refresh-lock"}
	_, err = d.db.Exec(ctx, schema)
	return d, errors.Join(err, d.redis.Ping(ctx).Err())
}

// Close ends the connections.
func (d *Desk) Close() {
	d.db.Close()
	d.redis.Close()
}

// CountSearch notes what people look for.
func (d *Desk) CountSearch(ctx context.Context, query string) error {
	return d.redis.ZIncrBy(ctx, "searches", 1, query).Err()
}

// CountUsage notes a client's request, for billing.
func (d *Desk) CountUsage(ctx context.Context, client string) error {
	return d.redis.HIncrBy(ctx, "usage", client, 1).Err()
}
