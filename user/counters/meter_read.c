// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Reading any meter. This runs in the middle of the program's own code: see mk/library.mk. */
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "counters/meter_read.h"

/* Unlike the C library's, this leaves errno alone and is no cancellation point. */
static inline long system_call(long number, long first, uintptr_t second, uintptr_t third)
{
	__asm__ __volatile__("syscall"
			     : "+a"(number)
			     : "D"(first), "S"(second), "d"(third)
			     : "rcx", "r11", "memory");
	return number;
}

/* For the static analyser. An initialiser could become a call of memset(). */
#define WRITTEN_BY_KERNEL(object) __asm__("" : "+m"(object))

bool meter_file_is_ours(const struct meter_file *file)
{
	uint64_t id = 0;

	return !system_call(SYS_ioctl, file->fd, PERF_EVENT_IOC_ID, (uintptr_t)&id) &&
	       id == file->id;
}

static uint32_t events_of(const struct perf_group *group)
{
	uint32_t events = 0;

	for (unsigned int i = 0; i < group->count; i++)
		events |= BIT(group->events[i]);
	return events;
}

/* The system calls stand close together, so that a hybrid's groups see the same region. */
static void read_groups(struct meter *meter, size_t first, size_t end, uint64_t *counts)
{
	struct perf_values values[PERF_GROUPS];
	uint64_t gaps = 0;
	long sizes[PERF_GROUPS];

	for (size_t g = first; g < end; g++) {
		sizes[g] = meter->files[g].fd && meter_file_is_ours(&meter->files[g]);
		for (unsigned int i = 0; i < meter->groups.groups[g].count; i++)
			counts[meter->groups.groups[g].events[i]] = 0;
	}
	for (size_t g = first; g < end; g++)
		if (sizes[g])
			sizes[g] = system_call(SYS_read, meter->files[g].fd, (uintptr_t)&values[g],
					       sizeof(values[g]));

	for (size_t g = first; g < end; g++) {
		const struct perf_group *group = &meter->groups.groups[g];
		uint64_t elsewhere; /* time on the other type of core */
		uint32_t lacking;

		if (sizes[g] <= 0) {
			meter->own_status.missing |= events_of(group);
			continue;
		}
		WRITTEN_BY_KERNEL(values[g]);
		for (unsigned int i = 0; i < group->count; i++)
			counts[group->events[i]] += values[g].values[i];
		elsewhere = values[g].enabled_ns - values[g].running_ns;
		lacking = (events_of(group) & meter->one_core_type) * !!elsewhere;
		meter->own_status.ever_missing |= lacking;
		gaps += elsewhere * !!lacking;
	}
	if (first != PERF_SOFTWARE_GROUP)
		meter->own_status.gaps = gaps;
}

static void read_rusage(struct meter *meter, uint64_t *counts)
{
	struct timespec time = {};
	struct rusage usage;

	system_call(SYS_getrusage, RUSAGE_THREAD, (uintptr_t)&usage, 0);
	WRITTEN_BY_KERNEL(usage);
	meter->rusage_switches = source_from_rusage(PERF_COUNT_SW_CONTEXT_SWITCHES, &usage);
	for (unsigned int i = 0; i < meter->count; i++) {
		if (meter->rusage_events & BIT(i))
			counts[i] = source_from_rusage(meter->software[i], &usage);
		/* A thread's times in rusage lag by up to a tick. */
		if (meter->rusage_clocks & BIT(i)) {
			system_call(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, (uintptr_t)&time,
				    0);
			counts[i] = time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
		}
	}
}

/* From the order of the module's set to that of the list. */
static uint32_t in_list_order(const struct meter *meter, uint32_t events)
{
	uint32_t result = events & PMUBENCH_STALE;

	for (unsigned int i = 0; i < meter->hardware_count; i++)
		result |= (events >> i & 1) << meter->places[i];
	return result;
}

static void read_pages(struct meter *meter, struct meter_reading *reading)
{
	uint64_t counts[METER_EVENTS];

	meter_read_pages(meter, meter->hardware, meter->hardware_count, counts, &reading->retries);
	for (unsigned int i = 0; i < meter->hardware_count; i++)
		reading->counts[meter->places[i]] = counts[i];
	if (meter->page) {
		meter->own_status.missing = (meter->own_status.missing & ~meter->hardware_events) |
					    in_list_order(meter, meter->page->missing);
		meter->own_status.ever_missing = in_list_order(meter, meter->page->ever_missing);
		meter->own_status.gaps = meter->page->gaps;
	}
}

static void read_hardware(struct meter *meter, struct meter_reading *reading)
{
	if (meter->hardware == METER_PERF_CALLS)
		read_groups(meter, 0, PERF_SOFTWARE_GROUP, reading->counts);
	else if (meter->hardware != METER_NONE)
		read_pages(meter, reading);
}

static void read_software(struct meter *meter, struct meter_reading *reading)
{
	if (meter->groups.groups[PERF_SOFTWARE_GROUP].count)
		read_groups(meter, PERF_SOFTWARE_GROUP, PERF_GROUPS, reading->counts);
	if (meter->rusage)
		read_rusage(meter, reading->counts);
	reading->switches = *meter->switches;
}

#define DEFINE_READER(n)                                                        \
	static uint64_t read_perf_##n(struct meter *meter, uint64_t *counts)    \
	{                                                                       \
		uint64_t retries = 0;                                           \
		meter_read_pages(meter, METER_PERF_PAGES, n, counts, &retries); \
		return retries;                                                 \
	}
#define LIST_READER(n) read_perf_##n,

FOR_FAST_COUNTS(DEFINE_READER)

meter_reader *meter_fast_reader(const struct meter *meter)
{
	static meter_reader *const readers[] = { FOR_FAST_COUNTS(LIST_READER) };

	return meter->whole == METER_PERF_PAGES && meter->count <= FAST_EVENTS ?
		       readers[meter->count - 1] :
		       NULL;
}

void meter_read(struct meter *meter, struct meter_reading *reading, bool closing)
{
	reading->retries = 0;
	if (closing) {
		meter_fence();
		read_hardware(meter, reading);
		reading->ticks = ticks_now();
		read_software(meter, reading);
	} else {
		read_software(meter, reading);
		reading->ticks = ticks_now();
		read_hardware(meter, reading);
		meter_fence();
	}
}
