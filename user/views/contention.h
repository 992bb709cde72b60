/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Cache lines that cores take from each other, and whether they want the same bytes. */
#ifndef VIEWS_CONTENTION_H
#define VIEWS_CONTENTION_H

#include "views/tally.h"

#define LINE_BYTES 64

enum sharing {
	SHARING_UNKNOWN, /* too few samples to tell */
	SHARING_TRUE,
	SHARING_FALSE
};

/* The samples of one instruction of one thread, at one offset. */
struct touch {
	const struct thread *thread;
	struct location *location; /* NULL: several, on a line that very many use */
	const struct object *object;
	unsigned int offset, width;
	struct tally tally;
	uint64_t contended_cycles;
	struct touch *next;
};

/* It is watched from its first contended sample on, which keeps the table small. */
struct line {
	uint64_t address;
	struct tally tally;
	uint64_t contended_cycles;
	struct touch *touches;
	size_t touch_count;
	/* After contention_judge(). */
	enum sharing sharing;
	const struct touch *busiest;
};

struct contention {
	struct keyed lines, touches;
};

/* 1 if the line is being watched. @access has its object and location. */
int contention_add(struct contention *contention, const struct access *access);
/* Also ranks the lines. */
void contention_judge(struct contention *contention);
void contention_free(struct contention *contention);

#endif
