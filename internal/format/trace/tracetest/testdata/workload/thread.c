#include <pthread.h>
#include <unistd.h>
#include "_cgo_export.h"

static void *callThrice(void *unused) {
	for (int i = 0; i < 3; i++) {
		called();
		usleep(100);
	}
	return unused;
}

void callFromThread(void) {
	pthread_t thread;
	called();
	pthread_create(&thread, 0, callThrice, 0);
	pthread_join(thread, 0);
}
