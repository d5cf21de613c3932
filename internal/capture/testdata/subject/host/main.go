// Host calls the plugin that PLUGIN names.
package main

import (
	"context"
	"log"
	"os"
	"plugin"
	"runtime/trace"
)

func greet() {
	loaded, err := plugin.Open(os.Getenv("PLUGIN"))
	if err != nil {
		log.Panic(err)
	}
	symbol, err := loaded.Lookup("Greet")
	if err != nil {
		log.Panic(err)
	}
	symbol.(func())()
	trace.Log(context.Background(), "mark", "last")
}

func main() {
	greet()
	log.Fatal("done")
}
