package main

import (
	"sync"

	"example.com/app/store"
	"example.com/app/tools"
	"example.com/lib.v2"
)

// Calls through these are not inlined, so the closures stay functions.
var (
	wrapped, once func()
	oneStep       = func(yield func() bool) { yield() }
)

func main() {
	store.Print("package", 0)
	store.Print("main", 1)
	store.Print("Go", 2)
	lib.Call(func() {
		store.Print("closure", 1)
		store.Print("library", 2)
	})
	tools.Call(func() { store.Print("nested module", 2) })

	wrapped = lib.Wrap(func() { store.Print("inlined closure", 2) })
	wrapped()
	lib.Each(oneStep, func() { store.Print("inlined loop", 2) })
	once = sync.OnceFunc(func() { store.Print("Go's inlined closure", 2) })
	once()
}
