// Sleepc prints how many of its sleeps in C were interrupted. They are on the main thread, which
// gets the signals for the process that the thread at work blocks.
package main

/*
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static void *spin(void *unused) {
	sigset_t all;
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, 0);
	for (;;) {}
}

static int interruptions(void) {
	pthread_t worker;
	pthread_create(&worker, 0, spin, 0);
	int count = 0;
	for (int i = 0; i < 20; i++) count += usleep(50000) != 0;
	return count;
}
*/
import "C"

import (
	"fmt"
	"runtime"
)

func init() { runtime.LockOSThread() }

func main() { fmt.Println(C.interruptions()) }
