// Hooked imports every package that a recorder changes, on any system.
package main

import (
	_ "runtime/pprof"
	_ "runtime/trace"
)

func main() {}
