// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A loop with a known number of instructions, counted through either source. */
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>
#include <x86intrin.h>

#include "base/error.h"
#include "doctor/doctor.h"

/* Interrupts and other tasks only ever add, so the least of a few tries is the truest. */
#define TRIES 8
#define INSTRUCTIONS_CONFIG 0xc0

static void run_loop(void)
{
	unsigned long turns = LOOP_INSTRUCTIONS / 2;

	asm volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc", "memory");
}

static const struct pmubench_event *find_instructions(const struct pmubench_counters *page)
{
	for (const struct pmubench_event *event = page->events;
	     event < page->events + page->event_count; event++)
		if ((event->modes & PMUBENCH_MODE_USER) &&
		    (event->encodings[0].config == INSTRUCTIONS_CONFIG ||
		     event->counter == PMUBENCH_FIXED))
			return event;
	return NULL;
}

static bool pin_to_counting_cpu(const struct pmubench_counters *page)
{
	for (unsigned int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		cpu_set_t one;

		CPU_ZERO(&one);
		CPU_SET(cpu, &one);
		if ((page->cpus[cpu / 32] & BIT(cpu % 32)) &&
		    !sched_setaffinity(0, sizeof(one), &one))
			return true;
	}
	return false;
}

static int count_on_page(const struct pmubench_counters *page, uint64_t *instructions)
{
	uint32_t generation = __atomic_load_n(&page->generation, __ATOMIC_ACQUIRE);
	const struct pmubench_event *event = find_instructions(page);

	if (!event)
		return error_set(ENODATA, "'instructions' is not among the enabled events");
	if (!pin_to_counting_cpu(page))
		return error_set(EINVAL, "this process may run on none of the enabled CPUs");

	*instructions = UINT64_MAX;
	for (int i = 0; i < TRIES; i++) {
		uint64_t start = __rdpmc(event->rdpmc_index), count;

		_mm_lfence();
		run_loop();
		_mm_lfence();
		count = bits(__rdpmc(event->rdpmc_index) - start, event->width - 1, 0);
		*instructions = MIN(*instructions, count);
	}
	if (generation != __atomic_load_n(&page->generation, __ATOMIC_ACQUIRE))
		return error_set(ESTALE, "the counters were set up again meanwhile");
	return 0;
}

int loop_count_by_rdpmc(uint64_t *instructions)
{
	int device = open(PMUBENCH_DEVICE, O_RDONLY | O_CLOEXEC), err;
	struct pmubench_counters *page;

	if (device < 0)
		return error_sys("cannot open " PMUBENCH_DEVICE);
	page = mmap(NULL, sizeof(*page), PROT_READ, MAP_SHARED, device, PMUBENCH_COUNTERS_OFFSET);
	if (page == MAP_FAILED) {
		err = errno == EPERM ? error_set(EPERM, "rdpmc is turned off in sysfs") :
				       error_sys("cannot map " PMUBENCH_DEVICE);
	} else {
		err = count_on_page(page, instructions);
		munmap(page, sizeof(*page));
	}
	close(device);
	return err;
}

int loop_count_by_perf(uint64_t *instructions)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};
	int event = perf_open(&attr, 0, -1, -1);
	struct {
		uint64_t count, enabled, running;
	} start, end;

	if (event < 0)
		return event;
	*instructions = UINT64_MAX;
	for (int i = 0; i < TRIES && read(event, &start, sizeof(start)) == sizeof(start); i++) {
		run_loop();
		/* Off the PMU for a while: multiplexed, or on a hybrid's other kind of core. */
		if (read(event, &end, sizeof(end)) == sizeof(end) &&
		    end.running - start.running == end.enabled - start.enabled)
			*instructions = MIN(*instructions, end.count - start.count);
	}
	close(event);
	return *instructions == UINT64_MAX ? error_set(EAGAIN, "perf had no counter free") : 0;
}
