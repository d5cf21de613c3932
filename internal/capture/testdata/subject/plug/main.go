// Plug is a plugin for host.
package main

import "fmt"

func Greet() { fmt.Println("from the plugin") }

func main() {}
