// Command withc calls C, which calls back.
package main

/*
extern int back(int);
static inline int viaC(int *n) { return back(*n); }
*/
import "C"

import "fmt"

//export back
func back(n C.int) C.int { return 2 * n }

func twice(n C.int) int { return int(C.viaC(&n)) }

func main() { fmt.Println(twice(1), twice(2), twice(3)) }
