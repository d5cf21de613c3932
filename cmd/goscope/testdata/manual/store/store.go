// Package store is the manual's package with tests.
package store

// Insert adds one of an item.
func Insert(stock map[string]int, item string) { stock[item]++ }
