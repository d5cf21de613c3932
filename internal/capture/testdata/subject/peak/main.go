// Peak is a job whose heap is largest in the middle. It prints how long that part took, unless it is to be killed.
package main

import (
	"context"
	"fmt"
	"os"
	"runtime/trace"
	"syscall"
	"time"
)

type row struct{ cells []string }

func work() int {
	var rows []*row
	for i := range 600_000 {
		rows = append(rows, &row{cells: make([]string, 8)})
		if i%2000 == 0 {
			time.Sleep(time.Millisecond)
		}
	}
	time.Sleep(200 * time.Millisecond)
	return len(rows[len(os.Args)].cells)
}

func main() {
	start := time.Now()
	_, task := trace.NewTask(context.Background(), "work")
	work()
	task.End()
	if os.Args[1] == "kill" {
		syscall.Kill(os.Getpid(), syscall.SIGKILL)
	}
	fmt.Println(int64(time.Since(start)))
}
