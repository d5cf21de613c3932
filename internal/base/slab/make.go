package slab

// Make returns a table that is quick to read at random, however large it is.
func Make[T any](length int) []T {
	table := make([]T, length)
	askForHugePages(table)
	return table
}
