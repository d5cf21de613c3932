//go:build withc

package main

// int one(void) { return 1; }
import "C"

func init() { sink = int(C.one()) }
