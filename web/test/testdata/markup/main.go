// Markup names its tasks, regions and logs with text that a page must not run.
package main

import (
	"context"
	"runtime/trace"
	"time"
)

// The page lists only the metrics that change, and the runtime counts small objects late.
var large []byte

func main() {
	large = make([]byte, 1<<20)
	const text = `</script><!--<img src=x onerror=alert(1)>`
	for range 3 {
		ctx, task := trace.NewTask(context.Background(), text)
		trace.Log(ctx, text, text)
		trace.WithRegion(ctx, text, func() { time.Sleep(20 * time.Millisecond) })
		task.End()
	}
}
