package store_test

import (
	"testing"

	"example.com/app/store"
	"example.com/lib.v2"
)

func TestPrint(*testing.T) {
	store.Print("package", 0)
	store.Print("external test", 1)
	store.Print("Go", 2)
	lib.Call(func() { store.Print("library", 2) })
}
