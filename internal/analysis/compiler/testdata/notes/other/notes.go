// Package other has a file of the same name as its importer's,
// with an escape at the same line as one there.
package other

func Box[T any](v T) *T {
	boxed := v
	return &boxed
}
