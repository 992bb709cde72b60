/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* An open descriptor of the device: its rings, and the streams that fill them. */
#ifndef PMUBENCH_READER_H
#define PMUBENCH_READER_H

#include <linux/mutex.h>
#include <linux/wait.h>

#include "fault.h"
#include "quota.h"
#include "ring.h"

struct reader {
	/* What the NMI handler reads comes first. Fixed from attach until the reader is freed. */
	struct list_head sample_link;
	struct ring __percpu *rings;
	struct processes *processes;	/* NULL: all */
	struct pid_namespace *pid_ns;
	u32 filter;
	u32 streams;
	u32 watermark;

	struct list_head snapshot_link;
	struct list_head follower_link;	/* if the stream ends with the configuration */
	struct pid *owner;
	struct quota quota;
	struct set *set;		/* of PMUBENCH_IOC_COUNT; set once, with release order */
	bool privileged;		/* the opener had CAP_PERFMON */
	bool attached, ended;		/* each is set once, with release order */

	struct mutex lock;		/* one read() at a time */
	unsigned int last_cpu;
	struct irq_work wake;
	wait_queue_head_t wait;
};

struct reader *reader_create(bool privileged);
void reader_destroy(struct reader *reader);

int reader_attach(struct reader *reader, struct pmubench_attach *request, struct fault *fault);
void reader_stop(struct reader *reader);
/* Under the machine lock. */
void readers_end_followers(void);

/* Moves up to @most records without waiting, and returns how many. */
long reader_copy_out(struct reader *reader, struct pmubench_record __user *to, unsigned long most);
/* Whether a ring has reached the watermark. */
bool reader_is_ready(const struct reader *reader);
int reader_stats(const struct reader *reader, struct pmubench_stats *stats);

static inline bool reader_is_attached(const struct reader *reader)
{
	/* Pairs with reader_attach(): the rings exist. */
	return smp_load_acquire(&reader->attached);
}

static inline bool reader_has_ended(const struct reader *reader)
{
	/* Pairs with the end of the stream: the rings hold all that there will be. */
	return smp_load_acquire(&reader->ended);
}

/* With interrupts off. */
static inline void reader_wake_if_due(struct reader *reader)
{
	if (ring_fill(this_cpu_ptr(reader->rings)) >= reader->watermark)
		irq_work_queue(&reader->wake);
}

#endif
