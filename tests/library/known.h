/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the library's test programs share: code of known length, and small helpers. */
#ifndef LIBRARY_KNOWN_H
#define LIBRARY_KNOWN_H

#include <pmubench.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#define NOPS(n) __asm__ __volatile__(".rept " #n "; nop; .endr")
/* 2 * @turns + 2 instructions, @turns of them branches. @turns is a local uint64_t, from 1. */
#define LOOP(turns)                                                     \
	__asm__ __volatile__("nop; mov %0, %%rcx; 1: dec %%rcx; jnz 1b" \
			     :                                          \
			     : "m"(turns)                               \
			     : "rcx", "cc")

static inline void move_to(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
}

static inline void open_or_exit(struct pmubench *set, const char *events)
{
	if (pmubench_open(set, events)) {
		fprintf(stderr, "%s\n", pmubench_error());
		exit(1);
	}
}

/* Runs a thread to its end, on the least stack that one can have. */
static inline void on_small_stack(void *(*run)(void *), void *argument)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	if (pthread_attr_setstacksize(&attributes, 16384) ||
	    pthread_create(&thread, &attributes, run, argument))
		exit(1);
	pthread_join(thread, NULL);
	pthread_attr_destroy(&attributes);
}

struct scenario {
	const char *name;
	void (*run)(const char *argument);
};

/* PROGRAM SCENARIO [ARGUMENT]; the list ends with an empty entry. */
static inline int run_scenario(const struct scenario *scenario, int argc, char **argv)
{
	for (; argc > 1 && scenario->name; scenario++) {
		if (!strcmp(argv[1], scenario->name)) {
			scenario->run(argv[2]);
			return 0;
		}
	}
	fprintf(stderr, "no such scenario\n");
	return 2;
}

#endif
