// Tokencache holds its mutex while it waits for a token to be issued, so all
// clients take turns. With -fixed it lets go during the wait.
package main

import (
	"flag"
	"fmt"
	"strconv"
	"sync"
	"time"
)

type tokens struct {
	mu      sync.Mutex
	byUser  map[int]string
	release bool
}

func issue(user int) string {
	time.Sleep(4 * time.Millisecond)
	return strconv.Itoa(user)
}

func (t *tokens) get(user int) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	token, ok := t.byUser[user]
	if ok {
		return token
	}
	if t.release {
		t.mu.Unlock()
		token = issue(user)
		t.mu.Lock()
	} else {
		token = issue(user)
	}
	t.byUser[user] = token
	return token
}

func (t *tokens) count() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.byUser)
}

func main() {
	fixed := flag.Bool("fixed", false, "unlock while a token is issued")
	flag.Parse()

	t := &tokens{byUser: map[int]string{}, release: *fixed}
	var wg sync.WaitGroup
	start := time.Now()
	for client := range 12 {
		wg.Go(func() {
			for i := range 22 {
				t.get(client*100 + i)
				t.count()
			}
		})
	}
	wg.Wait()
	fmt.Printf("wall=%v tokens=%v\n", time.Since(start).Round(time.Millisecond), t.count())
}
