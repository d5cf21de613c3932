package main

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"net/http"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

const poolUsers, poolUses = 16, 10

// playPools has goroutines queue for pools of four sizes.
func playPools() {
	crowd := func(use func()) { atOnce(poolUsers, func() { inTurn(poolUses, use) }) }

	db := sql.OpenDB(database{})
	db.SetMaxOpenConns(2)
	crowd(func() {
		defer must(db.Conn(ctx)).Close()
		work()
	})

	s := serve(http.HandlerFunc(pooled))
	s.Client().Transport.(*http.Transport).MaxConnsPerHost = 3
	crowd(func() { s.send("GET", "/", nil) })

	slots := semaphore.NewWeighted(4)
	crowd(func() {
		check(slots.Acquire(ctx, 1))
		defer slots.Release(1)
		work()
	})

	var group errgroup.Group
	group.SetLimit(5)
	for range poolUsers * poolUses {
		group.Go(func() error {
			work()
			return nil
		})
	}
	check(group.Wait())
}

func pooled(w http.ResponseWriter, _ *http.Request) {
	work()
	w.Write([]byte("answer"))
}

// database is as much of a driver as a pool needs to hand out a connection.
type database struct {
	driver.Connector
	driver.Conn
}

func (d database) Connect(context.Context) (driver.Conn, error) { return d, nil }
func (database) Close() error                                   { return nil }
