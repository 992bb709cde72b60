// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * planted FAULT [fixed]
 *
 * Programs with one memory fault each, and the same work without it. They run on the first and
 * the last CPU, which should be on different nodes. A comment marks each fault's allocation.
 */
#include <err.h>
#include <numa.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/util.h"

#define HUGE_PAGE BIT(21)
#define BYTES BIT(23)
#define WALK_BYTES BIT(25)
#define PASSES 4
#define THREADS 2

struct line {
	volatile uint64_t words[8];
};

#define LINES (BYTES / sizeof(struct line))

static bool fixed;
static struct line *data, *copies[THREADS];
static pthread_barrier_t barrier;

static void run_on(size_t side)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(side ? sysconf(_SC_NPROCESSORS_ONLN) - 1 : 0, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "cannot pin a thread");
}

static struct line *checked(void *memory)
{
	if (!memory)
		err(1, "cannot allocate");
	return memory;
}

static void fill(struct line *lines, size_t count)
{
	for (size_t i = 0; i < count; i++)
		lines[i].words[0] = i;
}

static void scan(const struct line *lines, size_t count)
{
	for (size_t i = 0; i < count * PASSES; i++)
		(void)lines[i % count].words[0];
}

static void update(struct line *lines, size_t count)
{
	for (size_t i = 0; i < count * PASSES; i++)
		__atomic_fetch_add(&lines[i % count].words[0], 1, __ATOMIC_RELAXED);
}

struct worker {
	pthread_t thread;
	size_t side;
	void (*work)(size_t side);
};

static void *start(void *argument)
{
	const struct worker *worker = argument;

	run_on(worker->side);
	pthread_barrier_wait(&barrier);
	worker->work(worker->side);
	return NULL;
}

static void in_parallel(void (*work)(size_t side))
{
	struct worker workers[THREADS];

	pthread_barrier_init(&barrier, NULL, THREADS);
	for (size_t i = 0; i < THREADS; i++) {
		workers[i] = (struct worker){ .side = i, .work = work };
		if (pthread_create(&workers[i].thread, NULL, start, &workers[i]))
			errx(1, "cannot start a thread");
	}
	for (size_t i = 0; i < THREADS; i++)
		pthread_join(workers[i].thread, NULL);
}

static void work_on_half(size_t side)
{
	if (fixed)
		fill(data + side * LINES, LINES);
	update(data + side * LINES, LINES);
}

static void serial_init(void)
{
	data = checked(aligned_alloc(HUGE_PAGE, THREADS * BYTES)); /* serial-init */
	if (!fixed)
		fill(data, THREADS * LINES);
	in_parallel(work_on_half);
}

static void moved_thread(void)
{
	data = checked(malloc(BYTES)); /* moved-thread */
	fill(data, LINES);
	run_on(!fixed);
	update(data, LINES);
}

static void read_table(size_t side)
{
	if (fixed && side) {
		copies[side] = checked(malloc(BYTES));
		fill(copies[side], LINES);
	}
	scan(copies[side] ?: data, LINES);
}

static void shared_table(void)
{
	data = checked(malloc(BYTES)); /* shared-table */
	fill(data, LINES);
	in_parallel(read_table);
}

/* From opposite ends, so that neither finds the other's lines in a cache. */
static void update_all(size_t side)
{
	for (size_t half = 0; half < 2; half++) {
		update(data + (side ^ half) * LINES, LINES);
		pthread_barrier_wait(&barrier);
	}
}

static void hot_node(void)
{
	data = checked(aligned_alloc(HUGE_PAGE, 2 * BYTES)); /* hot-node */
	if (fixed)
		numa_interleave_memory(data, 2 * BYTES, numa_all_nodes_ptr);
	fill(data, 2 * LINES);
	in_parallel(update_all);
}

static void count(size_t side)
{
	volatile uint64_t *counter = fixed ? &data[side].words[0] : &data->words[side];

	for (size_t i = 0; i < 40000; i++) {
		__atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
		/* An emulator that runs its CPUs by turns changes here. */
		__builtin_ia32_pause();
	}
}

static void false_sharing(void)
{
	data = checked(aligned_alloc(sizeof(*data), THREADS * sizeof(*data))); /* false-sharing */
	fill(data, THREADS);
	in_parallel(count);
}

static void small_pages(void)
{
	const size_t lines = WALK_BYTES / sizeof(*data);

	data = checked(aligned_alloc(HUGE_PAGE, WALK_BYTES)); /* small-pages */
	madvise(data, WALK_BYTES, fixed ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
	/* A congruential generator of full period. */
	for (size_t i = 0; i < lines; i++)
		data[i].words[0] = (i * 1664525 + 1013904223) % lines;
	for (size_t i = 0, at = 0; i < 2 * lines; i++)
		at = data[at].words[0];
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} faults[] = {
		{ "serial-init", serial_init },	    { "moved-thread", moved_thread },
		{ "shared-table", shared_table },   { "hot-node", hot_node },
		{ "false-sharing", false_sharing }, { "small-pages", small_pages },
	};

	fixed = argc == 3 && !strcmp(argv[2], "fixed");
	for (size_t i = 0; argc == 2 + fixed && i < ARRAY_SIZE(faults); i++) {
		if (!strcmp(argv[1], faults[i].name)) {
			run_on(0);
			faults[i].run();
			return 0;
		}
	}
	errx(2,
	     "usage: planted serial-init|moved-thread|shared-table|hot-node|false-sharing|small-pages [fixed]");
}
