// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* fork-threads N: two processes of two threads. Each thread runs 2N instructions, N of them
 * branches. */
#include <err.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void *spin(void *argument)
{
	unsigned long turns = *(const unsigned long *)argument;

	asm volatile("1: dec %0; jnz 1b" : "+r"(turns));
	return NULL;
}

int main(int argc, char **argv)
{
	unsigned long turns = argc == 2 ? strtoul(argv[1], NULL, 10) : 0;
	pthread_t thread;
	int status = 0;
	pid_t child;

	if (!turns)
		errx(2, "usage: fork-threads N");
	child = fork();
	if (child < 0 || pthread_create(&thread, NULL, spin, &turns))
		errx(1, "cannot start");
	spin(&turns);
	pthread_join(thread, NULL);
	return (child && waitpid(child, &status, 0) < 0) || status;
}
