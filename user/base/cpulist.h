/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Sets of CPUs (or nodes), in the kernel's list syntax: "0,2-3". */
#ifndef BASE_CPULIST_H
#define BASE_CPULIST_H

#include <stdbool.h>
#include <stdint.h>

/* The most that an x86-64 kernel can be built for. */
#define CPULIST_MAX 8192

struct cpulist {
	uint32_t words[CPULIST_MAX / 32];
};

/* Also takes the kernel's "0-15:2/4" groups. An empty text is the empty set. */
int cpulist_parse(const char *text, struct cpulist *list);
int cpulist_read(const char *path, struct cpulist *list);
int cpulist_online(struct cpulist *list);
/* The caller frees the text. */
char *cpulist_format(const struct cpulist *list);
unsigned int cpulist_count(const struct cpulist *list);
/* The first member at or after @cpu, or CPULIST_MAX. */
unsigned int cpulist_next(const struct cpulist *list, unsigned int cpu);

static inline bool cpulist_has(const struct cpulist *list, unsigned int cpu)
{
	return cpu < CPULIST_MAX && (list->words[cpu / 32] >> cpu % 32 & 1);
}

static inline void cpulist_add(struct cpulist *list, unsigned int cpu)
{
	list->words[cpu / 32] |= 1U << cpu % 32;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): @cpu is declared here */
#define cpulist_for_each(cpu, list)                                         \
	for (unsigned int cpu = cpulist_next(list, 0); (cpu) < CPULIST_MAX; \
	     (cpu) = cpulist_next(list, (cpu) + 1))
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
