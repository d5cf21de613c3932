package desk

import (
	"context"
	"log"
	"sync"
	"time"
)

// Policies is a copy of the contracts' terms.
type Policies struct {
	backend     *backend
	fetchLocked bool

	mu       sync.RWMutex
	dueHours int
}

// DueHours returns how long a ticket may stay open.
func (p *Policies) DueHours() int {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.dueHours
}

// KeepFresh renews the copy until the context ends.
func (p *Policies) KeepFresh(ctx context.Context) {
	ticker := time.NewTicker(110 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			if err := p.refresh(ctx); err != nil {
				log.Printf("refresh policies: %v", err)
			}
		}
	}
}

func (p *Policies) refresh(ctx context.Context) error {
	if p.fetchLocked {
		p.mu.Lock()
		defer p.mu.Unlock()
	}
	hours, err := p.backend.ask(ctx, "/contracts")
	if err != nil {
		return err
	}
	if !p.fetchLocked {
		p.mu.Lock()
		defer p.mu.Unlock()
	}
	p.dueHours = hours
	return nil
}
