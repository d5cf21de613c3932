//go:build !linux

package slab

func askForHugePages[T any]([]T) {}
