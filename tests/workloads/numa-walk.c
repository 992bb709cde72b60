// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * numa-walk [MIB [THREADS [SECONDS]]]
 *
 * The classic NUMA mistake: one thread fills a buffer, which puts it on that thread's node, and
 * then every thread reads all of it. Prints the buffer's range, as "report --virt" takes it.
 */
#include <err.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/util.h"

#define MAX_THREADS 256

struct line {
	const struct line *next;
	char rest[56];
};

struct walker {
	pthread_t thread;
	unsigned int number;
	const struct line *at;
};

static atomic_bool stop;

/* One cycle through every line, in an order that no prefetcher follows. */
static void link_lines(struct line *lines, size_t count)
{
	size_t mask = 1;

	while (mask < count)
		mask = mask * 2 + 1;
	for (size_t i = 0; i < count; i++) {
		size_t next = i;

		/* A congruential generator of full period, less the values beyond the buffer. */
		do
			next = (next * 1664525 + 1013904223) & mask;
		while (next >= count);
		lines[i].next = &lines[next];
	}
}

static void *walk(void *argument)
{
	struct walker *walker = argument;
	const struct line *at = walker->at;
	char name[16];

	snprintf(name, sizeof(name), "walker-%u", walker->number);
	pthread_setname_np(pthread_self(), name);
	while (!stop)
		for (int i = 0; i < 256; i++)
			at = at->next->next->next->next;
	walker->at = at;
	return NULL;
}

static double argument(int argc, char **argv, int index, double fallback, double low, double high)
{
	char *end = "";
	double value = index < argc ? strtod(argv[index], &end) : fallback;

	if (*end || !(value >= low && value <= high))
		errx(2, "usage: numa-walk [MIB [THREADS [SECONDS]]]");
	return value;
}

int main(int argc, char **argv)
{
	static struct walker walkers[MAX_THREADS];
	size_t bytes = (size_t)argument(argc, argv, 1, 256, 1, 1 << 20) << 20;
	unsigned int threads = argument(argc, argv, 2, 2, 1, MAX_THREADS);
	struct timespec duration = timespec_from_ns(argument(argc, argv, 3, 0.8, 0, 1e6) * 1e9);
	size_t count = bytes / sizeof(struct line);
	struct line *lines;

	lines = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (lines == MAP_FAILED)
		err(1, "cannot allocate the buffer");
	/* So that there is one fault for each 4 KiB, whatever the machine's default. */
	madvise(lines, bytes, MADV_NOHUGEPAGE);
	printf("buffer %p-%p\n", (void *)lines, (void *)(lines + count));
	fflush(stdout);
	link_lines(lines, count);

	for (unsigned int i = 0; i < threads; i++) {
		walkers[i] = (struct walker){ .number = i, .at = &lines[count / threads * i] };
		if (pthread_create(&walkers[i].thread, NULL, walk, &walkers[i]))
			errx(1, "cannot start a thread");
	}
	nanosleep(&duration, NULL);
	stop = true;
	for (unsigned int i = 0; i < threads; i++)
		pthread_join(walkers[i].thread, NULL);
	return 0;
}
