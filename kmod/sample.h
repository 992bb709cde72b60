/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* From the IBS registers to each reader's ring. */
#ifndef PMUBENCH_SAMPLE_H
#define PMUBENCH_SAMPLE_H

#include <linux/types.h>

struct reader;

/* Under the machine lock. */
void sample_add_reader(struct reader *reader);
void sample_remove_reader(struct reader *reader);
unsigned int sample_reader_count(void);
/* The pid of the oldest reader's process, as the caller sees it, or 0. */
pid_t sample_first_owner(void);

/* In the NMI handler, while the registers hold a sample. */
void sample_take_op(u64 ctl, unsigned int min_latency);
void sample_take_fetch(u64 ctl);

enum sample_incident {
	SAMPLE_FILTERED,	/* one that no reader would want */
	SAMPLE_LOST,		/* one that could not be read */
	SAMPLE_RESTART,
	SAMPLE_THROTTLE,
};

/* On this CPU, in the NMI handler or while it can take no sample. */
void sample_count(enum sample_incident incident);
/* From a timer: tells of losses, and wakes the readers that have enough to read. */
void sample_flush(void);

#endif
