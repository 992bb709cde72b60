/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * One reader's records from one CPU. Only that CPU writes, with interrupts off, but an NMI may
 * interrupt a timer that is writing. The shared page is the user's to scribble on: nothing in it
 * is trusted, and only its tail is read.
 */
#ifndef PMUBENCH_RING_H
#define PMUBENCH_RING_H

#include <linux/irq_work.h>
#include <linux/mm_types.h>
#include <asm/local.h>

#include "pmubench_uapi.h"

/* Kept free, so that the last losses can be told even if the reader never drains. */
#define RING_SPARE_SLOTS	1

struct ring {
	struct pmubench_ring *shared;	/* NULL for a CPU that was not present at the start */
	struct page **pages;
	struct irq_work *wake;
	unsigned long size;		/* in records, a power of two */
	local_t reserved;		/* slots handed to writers */
	unsigned long head;		/* slots that they have finished */
	unsigned int writers;
	local_t lost_samples, lost_snapshots; /* not yet told in a record */
	struct pmubench_stats stats;
};

/* Queues @wake whenever the ring gets half full. */
int ring_alloc(struct ring *ring, unsigned int cpu, unsigned long size, struct irq_work *wake);
void ring_free(struct ring *ring);
int ring_mmap(struct ring *ring, struct vm_area_struct *vma);

/* False if the ring is full; the caller then counts the loss. */
bool ring_write(struct ring *ring, const struct pmubench_record *record);
/* Tells of losses, if there is room. */
void ring_report_losses(struct ring *ring);
/* Likewise, in the slot kept for it. From any CPU, once no one writes any more. */
void ring_finish(struct ring *ring);

unsigned long ring_fill(const struct ring *ring);
/* Moves up to @most records, and returns how many. One caller at a time. */
long ring_copy_out(struct ring *ring, struct pmubench_record __user *to, unsigned long most);

static inline struct pmubench_record *ring_slot(const struct ring *ring, unsigned long index)
{
	return &ring->shared->records[index & (ring->size - 1)];
}

static inline unsigned long ring_used(const struct ring *ring, unsigned long reserved)
{
	/* Pairs with the consumer's release: it is done with the slots before the tail. */
	return reserved - smp_load_acquire(&ring->shared->tail);
}

static inline void ring_publish(struct ring *ring, unsigned long head)
{
	/* Pairs with ring_copy_out(). */
	smp_store_release(&ring->head, head);
	/* Pairs with the acquire of a user who has mapped the ring. */
	smp_store_release(&ring->shared->head, head);
}

static inline bool ring_has_losses(const struct ring *ring)
{
	return local_read(&ring->lost_samples) | local_read(&ring->lost_snapshots);
}

/* As ring_write(), for the NMI handler: nothing can interrupt it, so it needs no retry. */
static __always_inline bool ring_write_nmi(struct ring *ring, const struct pmubench_record *record)
{
	unsigned long index, used;

	if (unlikely(ring_has_losses(ring) || ring->writers || !ring->shared))
		return ring_write(ring, record);
	index = local_read(&ring->reserved);
	used = ring_used(ring, index);
	if (unlikely(used >= ring->size - RING_SPARE_SLOTS))
		return false;
	*ring_slot(ring, index) = *record;
	local_set(&ring->reserved, index + 1);
	ring_publish(ring, index + 1);
	if (unlikely(used + 1 == ring->size / 2))
		irq_work_queue(ring->wake);
	return true;
}

#endif
