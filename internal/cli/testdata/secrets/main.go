// This program has a different secret in each place that a recording keeps text.
package main

import (
	"context"
	"os"
	"runtime/pprof"
	"runtime/trace"

	"example.com/secretmodule/secretfolder"
)

func secretWaiter() { select {} }

// secretCall is too brief for any profile, so only calls.json names it.
func secretCall() {}

func main() {
	secretCall()
	go secretWaiter()
	ctx, task := trace.NewTask(context.Background(), "secrettask")
	trace.Log(ctx, "secretcategory", "secretmessage")
	trace.WithRegion(ctx, "secretregion", new(secretfolder.SecretType).SecretMethod)
	trace.WithRegion(ctx, "sleep", func() { // also one of the runtime's own strings
		pprof.Do(ctx, pprof.Labels("secretkey", "secretvalue"), func(context.Context) { secretfolder.SecretInliner() })
	})
	task.End()
	if len(os.Args) > 2 {
		panic("secretpanic")
	}
}
