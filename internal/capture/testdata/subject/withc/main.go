// Withc blocks for ever, which Go does not call a deadlock in a program with C in it.
package main

// static int answer(void) { return 42; }
import "C"

func main() {
	println(C.answer())
	select {}
}
