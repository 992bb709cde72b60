// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/slab.h>
#include <linux/timekeeping.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "compat.h"
#include "ring.h"

static_assert(sizeof(struct pmubench_record) == 128);
static_assert(sizeof(struct pmubench_ring) == PAGE_SIZE);

static unsigned long pages_of(const struct ring *ring)
{
	return PMUBENCH_RING_BYTES(ring->size) >> PAGE_SHIFT;
}

int ring_alloc(struct ring *ring, unsigned int cpu, unsigned long size, struct irq_work *wake)
{
	gfp_t gfp = GFP_KERNEL_ACCOUNT | __GFP_ZERO | __GFP_RETRY_MAYFAIL | __GFP_NOWARN;
	unsigned long i;

	ring->size = size;
	ring->wake = wake;
	ring->stats.cpu = cpu;
	ring->pages = kvcalloc(pages_of(ring), sizeof(*ring->pages), GFP_KERNEL_ACCOUNT);
	if (!ring->pages)
		return -ENOMEM;
	/* On the CPU's own node, or the ring would add to the traffic that it records. */
	for (i = 0; i < pages_of(ring); i++) {
		ring->pages[i] = alloc_pages_node(cpu_to_node(cpu), gfp, 0);
		if (!ring->pages[i])
			return -ENOMEM;
	}
	ring->shared = vmap(ring->pages, pages_of(ring), VM_MAP, PAGE_KERNEL);
	return ring->shared ? 0 : -ENOMEM;
}

/* Also undoes a failed ring_alloc(). */
void ring_free(struct ring *ring)
{
	unsigned long i;

	vunmap(ring->shared);
	for (i = 0; ring->pages && i < pages_of(ring) && ring->pages[i]; i++)
		__free_page(ring->pages[i]);
	kvfree(ring->pages);
}

int ring_mmap(struct ring *ring, struct vm_area_struct *vma)
{
	unsigned long count = pages_of(ring);

	if (!ring->shared)
		return -ENODEV;
	if (vma_pages(vma) != count)
		return -EINVAL;
	vm_flags_mod(vma, VM_DONTEXPAND | VM_DONTDUMP, 0);
	return vm_insert_pages(vma, vma->vm_start, ring->pages, &count);
}

/* Only the outermost writer moves the head, so it never passes a half-written record. */
static void writer_leave(struct ring *ring)
{
	unsigned long head;

	barrier();
	if (ring->writers > 1) {
		ring->writers--;
		return;
	}
	do {
		WRITE_ONCE(ring->writers, 1);
		barrier();
		head = local_read(&ring->reserved);
		ring_publish(ring, head);
		WRITE_ONCE(ring->writers, 0);
		barrier();
	} while (head != local_read(&ring->reserved));
}

static bool put(struct ring *ring, const struct pmubench_record *record, unsigned long spare)
{
	unsigned long index, used;
	bool room;

	if (!ring->shared)
		return false;
	ring->writers++;
	barrier();
	do {
		index = local_read(&ring->reserved);
		used = ring_used(ring, index);
		room = used < ring->size - spare;
	} while (room && local_cmpxchg(&ring->reserved, index, index + 1) != index);

	if (room)
		*ring_slot(ring, index) = *record;
	writer_leave(ring);
	if (used + 1 == ring->size / 2)
		irq_work_queue(ring->wake);
	return room;
}

static void put_losses(struct ring *ring, u64 time_ns, unsigned long spare)
{
	struct pmubench_record record;

	memset(&record, 0, sizeof(record));
	record.type = PMUBENCH_RECORD_LOST;
	record.cpu = ring->stats.cpu;
	record.time_ns = time_ns;
	record.lost.samples = local_xchg(&ring->lost_samples, 0);
	record.lost.snapshots = local_xchg(&ring->lost_snapshots, 0);
	if (!put(ring, &record, spare)) {
		local_add(record.lost.samples, &ring->lost_samples);
		local_add(record.lost.snapshots, &ring->lost_snapshots);
	}
}

bool ring_write(struct ring *ring, const struct pmubench_record *record)
{
	if (ring_has_losses(ring))
		put_losses(ring, record->time_ns, RING_SPARE_SLOTS);
	return put(ring, record, RING_SPARE_SLOTS);
}

void ring_report_losses(struct ring *ring)
{
	if (ring_has_losses(ring))
		put_losses(ring, ktime_get_mono_fast_ns(), RING_SPARE_SLOTS);
}

void ring_finish(struct ring *ring)
{
	if (ring_has_losses(ring))
		put_losses(ring, ktime_get_mono_fast_ns(), 0);
}

/* Bounded by what has been written, whatever the user has made of the tail. */
static unsigned long fill_up_to(const struct ring *ring, unsigned long head)
{
	unsigned long fill = head - READ_ONCE(ring->shared->tail);

	return min3(fill, head, ring->size);
}

unsigned long ring_fill(const struct ring *ring)
{
	return ring->shared ? fill_up_to(ring, READ_ONCE(ring->head)) : 0;
}

long ring_copy_out(struct ring *ring, struct pmubench_record __user *to, unsigned long most)
{
	unsigned long head, tail, count, before_wrap;

	if (!ring->shared)
		return 0;
	/* Pairs with ring_publish(). */
	head = smp_load_acquire(&ring->head);
	tail = head - fill_up_to(ring, head);
	count = min(head - tail, most);
	before_wrap = min(count, ring->size - (tail & (ring->size - 1)));

	if (copy_to_user(to, ring_slot(ring, tail), before_wrap * sizeof(*to)) ||
	    copy_to_user(to + before_wrap, ring_slot(ring, 0), (count - before_wrap) * sizeof(*to)))
		return -EFAULT;
	/* Pairs with ring_used(). */
	smp_store_release(&ring->shared->tail, tail + count);
	return count;
}
