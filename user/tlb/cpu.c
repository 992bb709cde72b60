// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Anonymous memory that is only read is the kernel's zero page, or its huge zero page, at every
 * address. So a walk of any length stays on a line or two of cache, and only translation varies.
 */
#include <sched.h>
#include <string.h>
#include <sys/mman.h>

#include "base/error.h"
#include "base/sysfile.h"
#include "tlb/cpu.h"

#define SMALL_PAGE BIT(12)
#define HUGE_PAGE BIT(21)
#define HUGE_SETTINGS "/sys/kernel/mm/transparent_hugepage"
/* Past 4,096 entries Zen 5 rises until about 27,000 pages, and a plateau has to follow. */
#define MOST_PAGES 49152
/* At two lines a page, this fills the smallest L1 data cache. */
#define CACHED_PAGES 256

struct sweep_shape {
	uint64_t page;	/* that is mapped */
	uint64_t entry; /* that is looked for */
	uint64_t most_entries;
};

/* Whether reading the start of each huge page brings in its end. */
static bool is_huge(char *base, size_t size)
{
	for (char *page = base; page < base + size; page += HUGE_PAGE) {
		const volatile char *first = page;
		unsigned char present;

		(void)*first;
		if (mincore(page + HUGE_PAGE - SMALL_PAGE, SMALL_PAGE, &present) || !(present & 1))
			return false;
	}
	return true;
}

/* Leaves the sweep empty if the kernel gives no such pages. */
static int sweep_zeros(struct tlb_sweep *sweep, struct sweep_shape shape, tlb_progress_fn *progress)
{
	const struct tlb_probe limits = {
		.least_stride = shape.entry / 2,
		.most_stride = shape.entry * 2,
		.least_range = shape.entry * 4,
		.most_range = shape.entry * shape.most_entries,
		.most_count = 2 * shape.most_entries,
		.progress = progress,
	};
	size_t size = limits.most_range + 2 * HUGE_PAGE;
	char *start = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), *base;
	bool huge = shape.page == HUGE_PAGE;
	int err = 0;

	if (start == MAP_FAILED)
		return error_sys("cannot map %zu MiB of addresses", size >> 20);
	base = start + -(uintptr_t)start % HUGE_PAGE;
	sweep->series.page_bytes = shape.page;
	sweep->series.count = 0;
	/* EINVAL: the kernel has no transparent huge pages, as is_huge() will find. */
	if (madvise(start, size, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE) && errno != EINVAL)
		err = error_sys("cannot choose the size of pages");
	else if (!huge || is_huge(base, limits.most_range))
		err = tlb_cpu_sweep(&limits, base, shape.entry < shape.page, &sweep->series);
	munmap(start, size);
	return err ? err : tlb_detect(&sweep->series, &sweep->findings);
}

/* A walk within one huge page should be flat. A lost entry costs a third of a hit or more. */
static bool is_splintered(const struct tlb_findings *findings)
{
	for (size_t i = 0; i < findings->doubt_count; i++)
		if (findings->doubts[i].step.rise.cycles > findings->doubts[i].step.rise.from / 3)
			return true;
	return findings->level_count;
}

static int sweep_huge_pages(struct tlb_sweep *sweep, struct result *result,
			    tlb_progress_fn *progress)
{
	long zero_page = 0;
	int err = 0;

	/* Without the huge zero page, reading would allocate 96 GiB. */
	if (!sysfile_read_long(HUGE_SETTINGS "/use_zero_page", &zero_page) && zero_page)
		err = sweep_zeros(sweep,
				  (struct sweep_shape){ HUGE_PAGE, SMALL_PAGE, CACHED_PAGES },
				  progress);
	if (!err && is_splintered(&sweep->findings))
		result_note(result,
			    "a huge page takes one TLB entry for each 4 KiB here, as when a "
			    "hypervisor backs it with small pages: entries of 2 MiB cannot "
			    "be measured");
	else if (!err && sweep->series.count)
		err = sweep_zeros(sweep, (struct sweep_shape){ HUGE_PAGE, HUGE_PAGE, MOST_PAGES },
				  progress);
	if (!err && !sweep->series.count)
		result_note(result, "huge pages were not measured: in " HUGE_SETTINGS
				    ", 'enabled' must be always or madvise, and 'use_zero_page' 1");
	return err;
}

static void compare_with_cpuid(const struct tlb_sweep *sweep, struct result *result)
{
	const struct tlb_findings *findings = &sweep->findings;

	for (size_t i = 0; i < TLB_CPUID_LEVELS; i++) {
		if (!sweep->stated[i] || (i < findings->level_count &&
					  findings->levels[i].step.knee >= 0.75 * sweep->stated[i]))
			continue;
		result_note(result,
			    "this is less than CPUID states: a busy sibling thread, or another "
			    "guest's, takes a share of the TLBs. Try an idle core");
		return;
	}
}

static int stay_on_this_cpu(struct result *result)
{
	cpu_set_t set[CPULIST_MAX / CPU_SETSIZE] = {};
	int cpu = sched_getcpu();

	if (cpu < 0)
		return error_sys("cannot tell which CPU this is");
	CPU_SET_S(cpu, sizeof(set), set);
	if (sched_setaffinity(0, sizeof(set), set))
		return error_sys("cannot stay on CPU %d", cpu);
	result_fact(result, "cpu", "CPU", UNIT_NONE, value_count(cpu));
	return 0;
}

int tlb_cpu_measure(struct tlb_answer *answer, tlb_progress_fn *progress)
{
	struct result *result = &answer->result;
	struct tlb_sweep *small, *huge;
	struct tlb_cpuid stated;
	int err = stay_on_this_cpu(result);

	/* Only now, since the cores of a hybrid differ. */
	stated = tlb_cpuid_decode(tlb_cpuid_native);
	if (!err)
		err = tlb_answer_sweep(answer, stated.name, "4 KiB pages", &small);
	if (!err)
		err = tlb_answer_sweep(answer, stated.name, "2 MiB pages", &huge);
	if (err)
		return err;
	memcpy(small->stated, stated.small, sizeof(stated.small));
	memcpy(huge->stated, stated.huge, sizeof(stated.huge));
	small->stated_bytes = SMALL_PAGE;
	huge->stated_bytes = HUGE_PAGE;

	err = sweep_zeros(small, (struct sweep_shape){ SMALL_PAGE, SMALL_PAGE, MOST_PAGES },
			  progress);
	if (err)
		return err;
	compare_with_cpuid(small, result);
	return sweep_huge_pages(huge, result, progress);
}
