// Chatrooms is healthy: thousands of sessions connect at the start and stay
// parked, while a few of them get a message.
package main

import (
	"fmt"
	"sync/atomic"
	"time"
)

func session(inbox <-chan int, delivered *atomic.Int64) {
	for range inbox {
		delivered.Add(1)
	}
}

func main() {
	var delivered atomic.Int64
	inboxes := make([]chan int, 3000)
	start := time.Now()
	for i := range inboxes {
		inboxes[i] = make(chan int, 1)
		go session(inboxes[i], &delivered)
	}
	tick := time.NewTicker(4 * time.Millisecond)
	defer tick.Stop()
	for message := range 290 {
		<-tick.C
		inboxes[message*37%len(inboxes)] <- message
	}
	fmt.Printf("wall=%v delivered=%v\n", time.Since(start).Round(time.Millisecond), delivered.Load())
}
