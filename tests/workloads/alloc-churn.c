// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * alloc-churn PAIRS [THREADS [WAVES]]
 *
 * Each thread of each wave makes PAIRS blocks of 1,000 to 1,015 bytes. With several threads, a
 * block is freed by whichever comes to its slot next.
 */
#include <err.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#define MAX_THREADS 1024
#define SLOTS 64

static unsigned long pairs;
static void *_Atomic slots[SLOTS];

static void *churn(void *unused)
{
	for (unsigned long i = 0; i < pairs; i++)
		free(atomic_exchange(&slots[i % SLOTS], malloc(1000 + i % 16)));
	return unused;
}

int main(int argc, char **argv)
{
	unsigned long threads = argc > 2 ? strtoul(argv[2], NULL, 10) : 1;
	unsigned long waves = argc > 3 ? strtoul(argv[3], NULL, 10) : 1;
	pthread_t others[MAX_THREADS];

	if (argc < 2 || !threads || threads > MAX_THREADS)
		errx(2, "usage: alloc-churn PAIRS [THREADS [WAVES]]");
	pairs = strtoul(argv[1], NULL, 10);
	while (waves--) {
		for (unsigned long i = 1; i < threads; i++)
			if (pthread_create(&others[i], NULL, churn, NULL))
				errx(1, "cannot start a thread");
		churn(NULL);
		for (unsigned long i = 1; i < threads; i++)
			pthread_join(others[i], NULL);
	}
	return 0;
}
