/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Reading a meter with rdpmc. With constant arguments these become straight-line code. */
#ifndef COUNTERS_METER_READ_H
#define COUNTERS_METER_READ_H

#include "counters/meter.h"
#include "counters/ticks.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 9")
/* Straight-line code is made for each number of hardware events up to this. */
#define FAST_EVENTS 8
#define FOR_FAST_COUNTS(apply) \
	apply(1) apply(2) apply(3) apply(4) apply(5) apply(6) apply(7) apply(8)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

ALWAYS_INLINE void meter_fence(void)
{
	__asm__ __volatile__("lfence" ::: "memory");
}

ALWAYS_INLINE uint64_t meter_rdpmc(uint32_t index)
{
	uint64_t value;

	__asm__ __volatile__("rdpmc; shl $32, %%rdx; or %%rdx, %0"
			     : "=a"(value)
			     : "c"(index)
			     : "rdx", "cc");
	return value;
}

/* Works @value out now. A compiler would rather keep all its terms, and run out of registers. */
ALWAYS_INLINE uint64_t meter_now(uint64_t value)
{
	__asm__ __volatile__("" : "+r"(value) : : "memory");
	return value;
}

ALWAYS_INLINE bool meter_give_up(unsigned int count, uint64_t *counts)
{
	UNROLLED
	for (unsigned int i = 0; i < count; i++)
		counts[i] = 0;
	return true;
}

/*
 * Each of these returns false if the thread was interrupted, and it has to be done again. A page
 * changes only while the thread is stopped, and the fences make the compiler load it afresh.
 */

ALWAYS_INLINE bool meter_try_module(const struct meter *meter, unsigned int count, uint64_t *counts)
{
	const struct pmubench_thread *page = meter->page;
	uint32_t sequence = page->sequence;

	/* Disable also puts the system's rdpmc setting back, which may forbid it. */
	if (unlikely(page->missing & PMUBENCH_STALE))
		return meter_give_up(count, counts);
	meter_fence();
	UNROLLED
	for (unsigned int i = 0; i < count; i++) {
		const struct pmubench_thread_event *event = &page->events[i];
		uint64_t raw = meter_rdpmc(event->rdpmc_index);

		counts[i] = meter_now(((raw - event->start) & event->mask) + event->total);
	}
	meter_fence();
	return page->sequence == sequence;
}

ALWAYS_INLINE const struct perf_event_mmap_page *perf_page(const void *pages, size_t index)
{
	return (const void *)((const char *)pages + index * PAGE_BYTES);
}

/* perf's counters run up to zero, so their values are signed. */
ALWAYS_INLINE uint64_t rdpmc_signed(const struct meter *meter, uint32_t index, bool usual_width)
{
	uint64_t value;

	if (!usual_width)
		return (meter_rdpmc(index) ^ meter->sign) - meter->sign;
	__asm__ __volatile__("rdpmc; movswq %%dx, %%rdx; shl $32, %%rdx; or %%rdx, %0"
			     : "=a"(value)
			     : "c"(index)
			     : "rdx", "cc");
	return value;
}

/* An overflow updates one event's page alone. Locks only grow, so their sum will do. */
ALWAYS_INLINE bool meter_try_perf(struct meter *meter, unsigned int count, uint64_t *counts,
				  bool usual_width)
{
	const void *pages = meter->pages;
	uint32_t locks = 0;

	UNROLLED
	for (unsigned int i = 0; i < count; i++) {
		locks += perf_page(pages, i)->lock;
		__asm__("" : "+r"(locks));
	}
	meter_fence();
	UNROLLED
	for (unsigned int i = 0; i < count; i++) {
		uint32_t index;
		uint64_t raw;

		/* 0: a pinned group has lost its counters, which is for good. */
		if (unlikely(__builtin_sub_overflow(perf_page(pages, i)->index, 1U, &index))) {
			meter->own_status.missing = meter->hardware_events;
			return meter_give_up(count, counts);
		}
		raw = rdpmc_signed(meter, index, usual_width);
		counts[i] = meter_now(raw + perf_page(pages, i)->offset);
	}
	meter_fence();
	UNROLLED
	for (unsigned int i = 0; i < count; i++)
		locks -= perf_page(pages, i)->lock;
	return !locks;
}

/* Adds to @retries, unless that is NULL. */
ALWAYS_INLINE void meter_read_pages(struct meter *meter, enum meter_way way, unsigned int count,
				    uint64_t *counts, uint64_t *retries)
{
	while (unlikely(way == METER_MODULE_PAGE ?
				!meter_try_module(meter, count, counts) :
				!meter_try_perf(meter, count, counts, way == METER_PERF_PAGES)))
		if (retries)
			++*retries;
}

#endif
