package desk

import (
	"context"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"
)

// Dashboard is an agent's first page.
type Dashboard struct {
	Name             string
	Replies, Clients int64
}

// Dashboard gathers its parts side by side.
func (d *Desk) Dashboard(ctx context.Context, agent int) (*Dashboard, error) {
	var board Dashboard
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		board.Name, err = d.agentName(ctx, agent)
		return err
	})
	group.Go(func() (err error) {
		board.Replies, err = d.countReplies(ctx, agent)
		return err
	})
	group.Go(func() (err error) {
		board.Clients, err = d.redis.HLen(ctx, "usage").Result()
		return err
	})
	return &board, group.Wait()
}

func (d *Desk) countReplies(ctx context.Context, agent int) (count int64, err error) {
	queryRow := d.db.QueryRow
	if d.config.Problem == "reporting-connection" {
		conn, err := pgx.Connect(ctx, d.config.Database) // keeps reports out of the pool
		if err != nil {
			return 0, err
		}
		defer conn.Close(ctx)
		queryRow = conn.QueryRow
	}
	err = queryRow(ctx, "SELECT count(*) FROM comments WHERE author = $1", agent).Scan(&count)
	return count, err
}
