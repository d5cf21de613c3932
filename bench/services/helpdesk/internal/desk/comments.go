package desk

import (
	"context"
	"log"
)

// Comment is one message on a ticket.
type Comment struct {
	Author     int
	Body, Name string
}

// AddComment stores a comment, and tells the ticket's followers.
func (d *Desk) AddComment(ctx context.Context, ticket int, c Comment) error {
	const insert = "INSERT INTO comments (ticket, author, body) VALUES ($1, $2, $3)"
	if _, err := d.db.Exec(ctx, insert, ticket, c.Author, c.Body); err != nil {
		return err
	}
	room := 1
	if d.config.Problem == "unread-result" {
		room = 0
	}
	sent := make(chan error, room)
	go d.notify(context.WithoutCancel(ctx), c, sent)
	select {
	case err := <-sent:
		return err
	default: // the author need not wait for the followers
		return nil
	}
}

func (d *Desk) notify(ctx context.Context, c Comment, sent chan<- error) {
	err := d.redis.Publish(ctx, "comments", c.Body).Err()
	if err != nil {
		log.Printf("notify: %v", err)
	}
	sent <- err
}
