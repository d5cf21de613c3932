// Package uniq makes lists without repeats.
package uniq

import (
	"maps"
	"slices"
)

// Append adds those values that a short list lacks, in their order.
func Append[T comparable](list []T, values ...T) []T {
	for _, value := range values {
		if !slices.Contains(list, value) {
			list = append(list, value)
		}
	}
	return list
}

// Keys returns those of either map, sorted.
func Keys[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
