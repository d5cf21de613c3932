package main

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"
)

// endless is a database whose every query takes a moment, and has rows without end.
type endless struct{}

func (endless) Open(string) (driver.Conn, error)           { return endless{}, nil }
func (endless) Prepare(string) (driver.Stmt, error)        { return endless{}, nil }
func (endless) Begin() (driver.Tx, error)                  { return endless{}, nil }
func (endless) Close() error                               { return nil }
func (endless) Commit() error                              { return nil }
func (endless) Rollback() error                            { return nil }
func (endless) NumInput() int                              { return 0 }
func (endless) Columns() []string                          { return nil }
func (endless) Next([]driver.Value) error                  { return nil }
func (endless) Exec([]driver.Value) (driver.Result, error) { return nil, errors.ErrUnsupported }
func (endless) Query([]driver.Value) (driver.Rows, error) {
	time.Sleep(10 * time.Millisecond)
	return endless{}, nil
}

func openDB() *sql.DB {
	sql.Register("endless", endless{})
	db, err := sql.Open("endless", "")
	check(err)
	db.SetMaxOpenConns(2)
	later(5, func() { showUser(db) })
	return db
}

func lookUp(db *sql.DB) { check(db.QueryRow("").Scan()) }

func showUser(db *sql.DB) { lookUp(db) }

func placeOrder(db *sql.DB) {
	tx, err := db.Begin()
	check(err)
	defer tx.Rollback()
	pause()
	lookUp(db)
}

func listOrders(ctx context.Context, db *sql.DB) {
	rows, err := db.QueryContext(ctx, "")
	check(err)
	defer rows.Close()
	pause()
	for rows.Next() {
		lookUp(db)
	}
}

func crawl(g *errgroup.Group) {
	pause()
	g.Go(func() error { return nil })
}

func init() {
	scenes["pool-transaction"] = func() {
		db := openDB()
		go placeOrder(db)
		go placeOrder(db)
	}
	scenes["pool-rows"] = func() {
		db := openDB()
		ctx, cancel := context.WithCancel(context.Background())
		time.AfterFunc(time.Hour, cancel)
		go listOrders(ctx, db)
		go listOrders(ctx, db)
	}
	scenes["pool-rows-without-context"] = func() {
		db := openDB()
		for range 3 {
			go listOrders(context.Background(), db)
		}
	}
	scenes["pool-errgroup"] = func() {
		g := new(errgroup.Group)
		g.SetLimit(2)
		for range 2 {
			g.Go(func() error { crawl(g); return nil })
		}
	}
	scenes["busy-pool"] = func() {
		db := openDB()
		keep(10, func() {
			lookUp(db)
			showUser(db)
		})
	}
}
