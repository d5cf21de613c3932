package desk

import (
	"context"
	"log"
	"strconv"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"
)

const insertTicket = "INSERT INTO tickets (subject) VALUES ($1) RETURNING id"

const markSpam = "UPDATE tickets SET spam = $2 > 90 WHERE id = $1"

// CreateTicket stores a ticket, and has it checked for spam.
func (d *Desk) CreateTicket(ctx context.Context, subject string) (id int, err error) {
	if d.config.Problem == "open-transaction" {
		return d.createScreened(ctx, subject)
	}
	if err := d.db.QueryRow(ctx, insertTicket, subject).Scan(&id); err != nil {
		return 0, err
	}
	go d.screen(context.WithoutCancel(ctx), id)
	return id, nil
}

func (d *Desk) screen(ctx context.Context, id int) {
	score, err := d.backend.ask(ctx, "/spam")
	if err == nil {
		_, err = d.db.Exec(ctx, markSpam, id, score)
	}
	if err != nil {
		log.Printf("screen ticket %d: %v", id, err)
	}
}

// createScreened lets nobody see a ticket before it is checked.
func (d *Desk) createScreened(ctx context.Context, subject string) (id int, err error) {
	tx, err := d.db.Begin(ctx)
	if err != nil {
		return 0, err
	}
	defer func() { _ = tx.Rollback(ctx) }()
	if err := tx.QueryRow(ctx, insertTicket, subject).Scan(&id); err != nil {
		return 0, err
	}
	score, err := d.backend.ask(ctx, "/spam")
	if err != nil {
		return 0, err
	}
	if _, err := tx.Exec(ctx, markSpam, id, score); err != nil {
		return 0, err
	}
	return id, tx.Commit(ctx)
}

// Assign gives a ticket to whoever is on duty, unless it has an agent.
func (d *Desk) Assign(ctx context.Context, ticket int) (agent int, err error) {
	key := "assignee:" + strconv.Itoa(ticket)
	if d.config.Problem == "long-watch" {
		return d.assignWatched(ctx, key)
	}
	if agent, err = d.backend.ask(ctx, "/roster"); err != nil {
		return 0, err
	}
	return agent, d.redis.SetNX(ctx, key, agent, 0).Err()
}

func (d *Desk) assignWatched(ctx context.Context, key string) (agent int, err error) {
	err = d.redis.Watch(ctx, func(tx *redis.Tx) error {
		if agent, err = d.backend.ask(ctx, "/roster"); err != nil {
			return err
		}
		pipe := tx.TxPipeline()
		pipe.SetNX(ctx, key, agent, 0)
		_, err = pipe.Exec(ctx)
		return err
	}, key)
	return agent, err
}

// Thread returns a ticket's comments, with their authors' names.
func (d *Desk) Thread(ctx context.Context, ticket int) ([]Comment, error) {
	if d.config.Problem != "author-per-comment" {
		rows, _ := d.db.Query(ctx, `SELECT author, body, name FROM comments c JOIN agents a ON a.id = author
			WHERE ticket = $1 ORDER BY c.id`, ticket)
		return pgx.CollectRows(rows, pgx.RowToStructByPos[Comment])
	}
	rows, _ := d.db.Query(ctx, "SELECT author, body, '' FROM comments WHERE ticket = $1 ORDER BY id", ticket)
	comments, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Comment])
	for i := 0; i < len(comments) && err == nil; i++ {
		comments[i].Name, err = d.agentName(ctx, comments[i].Author)
	}
	return comments, err
}

func (d *Desk) agentName(ctx context.Context, agent int) (name string, err error) {
	err = d.db.QueryRow(ctx, "SELECT name FROM agents WHERE id = $1", agent).Scan(&name)
	return name, err
}
