// The sql workload asks PostgreSQL a query that sleeps for 10 ms.
package main

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/goscope/goscope/internal/lab/harness"
)

func main() {
	harness.Main(func(config harness.Config) func() harness.Operation {
		return func() harness.Operation { return connect(config.DSN) }
	})
}

func connect(dsn string) harness.Operation {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, dsn)
	if err != nil {
		harness.Fatal(fmt.Errorf("%w\ncheck -dsn, or leave it out for a throwaway cluster", err))
	}
	var n int64
	return func() error {
		n++
		var double int64
		if err := conn.QueryRow(ctx, "SELECT 2 * $1::bigint FROM pg_sleep(0.01)", n).Scan(&double); err != nil {
			return err
		}
		if double != 2*n {
			return fmt.Errorf("the database doubled %d to %d", n, double)
		}
		return nil
	}
}
