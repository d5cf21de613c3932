package main

import (
	"context"
	_ "embed"
	"fmt"
	"time"

	"github.com/gomodule/redigo/redis"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

//go:embed schema.sql
var schema string

// store has vehicles and trips in PostgreSQL, and positions in Redis.
type store struct {
	db    *pgxpool.Pool
	redis *redis.Pool
}

// openStore fills the database afresh.
func openStore(ctx context.Context, database, redisAddress string) (*store, error) {
	config, err := pgxpool.ParseConfig(database)
	if err != nil {
		return nil, err
	}
	config.MinConns, config.MaxConns = 3, 16
	db, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	pool := &redis.Pool{MaxActive: 32, MaxIdle: 32, Wait: true, IdleTimeout: time.Minute}
	pool.Dial = func() (redis.Conn, error) { return redis.Dial("tcp", redisAddress) }
	if *problem == "deferred-close" {
		pool.MaxActive = 2
	}
	_, err = db.Exec(ctx, schema)
	return &store{db, pool}, err
}

func (s *store) close() {
	s.db.Close()
	s.redis.Close()
}

func (s *store) do(ctx context.Context, command string, args ...any) (any, error) {
	conn, err := s.redis.GetContext(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	return conn.Do(command, args...)
}

func positionKey(vehicle int64) string { return fmt.Sprint("position:", vehicle) }

func (s *store) position(ctx context.Context, vehicle int64) (string, error) {
	reply, err := s.do(ctx, "GET", positionKey(vehicle))
	if reply == nil { // it has not reported yet
		return "", err
	}
	return redis.String(reply, err)
}

func (s *store) depotPositions(ctx context.Context, depot int64) ([]string, error) {
	rows, _ := s.db.Query(ctx, "SELECT id FROM vehicles WHERE depot = $1", depot)
	vehicles, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	if err != nil {
		return nil, err
	}
	if *problem == "get-per-vehicle" {
		positions := make([]string, len(vehicles))
		for i, vehicle := range vehicles {
			if positions[i], err = s.position(ctx, vehicle); err != nil {
				return nil, err
			}
		}
		return positions, nil
	}
	var keys []any
	for _, vehicle := range vehicles {
		keys = append(keys, positionKey(vehicle))
	}
	return redis.Strings(s.do(ctx, "MGET", keys...))
}

func (s *store) trip(ctx context.Context, id int64) (vehicle, stop int64, err error) {
	err = s.db.QueryRow(ctx, "SELECT vehicle, stop FROM trips WHERE id = $1", id).Scan(&vehicle, &stop)
	return vehicle, stop, err
}

func (s *store) reserve(ctx context.Context, vehicle int64) (bool, error) {
	tag, err := s.db.Exec(ctx, "UPDATE vehicles SET reserved = true WHERE id = $1 AND NOT reserved", vehicle)
	return tag.RowsAffected() == 1, err
}
