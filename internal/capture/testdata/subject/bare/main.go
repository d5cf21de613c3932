// Bare imports nothing, not even os, and so is quick to build.
package main

var version = "unset"

func main() { println("bare", version, flavour) }
