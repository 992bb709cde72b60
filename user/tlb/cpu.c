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
#define MOST_PAGES 32768
/* At two lines a page, this fills the smallest L1 data cache. */
#define CACHED_PAGES 256

struct mapping {
	char *start, *base;
	size_t size;
};

static int map(struct mapping *mapping, size_t size, int protection, int advice)
{
	mapping->size = size + HUGE_PAGE;
	mapping->start = mmap(NULL, mapping->size, protection,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (mapping->start == MAP_FAILED)
		return error_sys("cannot map %zu MiB of addresses", mapping->size >> 20);
	mapping->base = mapping->start + -(uintptr_t)mapping->start % HUGE_PAGE;
	/* EINVAL: the kernel has no transparent huge pages, as is_huge() will find. */
	if (madvise(mapping->start, mapping->size, advice) && errno != EINVAL) {
		munmap(mapping->start, mapping->size);
		return error_sys("cannot choose the size of pages");
	}
	return 0;
}

/* Whether touching the start of each huge page brings in its end. */
static bool is_huge(char *base, size_t size, bool write)
{
	for (char *page = base; page < base + size; page += HUGE_PAGE) {
		volatile char *first = page;
		unsigned char present;

		if (write)
			*first = 0;
		else
			(void)*first;
		if (mincore(page + HUGE_PAGE - SMALL_PAGE, SMALL_PAGE, &present) || !(present & 1))
			return false;
	}
	return true;
}

static struct tlb_probe limits_for(uint64_t page, uint64_t pages, tlb_progress_fn *progress)
{
	return (struct tlb_probe){
		.least_stride = page / 2,
		.most_stride = page * 2,
		.least_range = page * 4,
		.most_range = page * pages,
		.most_count = 2 * pages,
		.progress = progress,
	};
}

static int sweep_zero_pages(struct tlb_sweep *sweep, uint64_t page, tlb_progress_fn *progress)
{
	struct tlb_probe limits = limits_for(page, MOST_PAGES, progress);
	bool huge = page == HUGE_PAGE;
	struct mapping mapping;
	int err =
		map(&mapping, limits.most_range, PROT_READ, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);

	if (err)
		return err;
	sweep->series.page_bytes = page;
	if (!huge || is_huge(mapping.base, limits.most_range, false))
		err = tlb_cpu_sweep(&limits, mapping.base, false, &sweep->series);
	munmap(mapping.start, mapping.size);
	return err ? err : tlb_detect(&sweep->series, &sweep->findings);
}

/*
 * A hypervisor that backs a huge page with small ones leaves small entries in the TLB. Then a
 * walk within huge pages finds a level, where it should find none.
 */
static int sweep_within_huge_pages(struct tlb_sweep *sweep, tlb_progress_fn *progress)
{
	struct tlb_probe limits = limits_for(SMALL_PAGE, CACHED_PAGES, progress);
	struct mapping mapping;
	int err = map(&mapping, HUGE_PAGE, PROT_READ | PROT_WRITE, MADV_HUGEPAGE);

	if (err)
		return err;
	sweep->series.page_bytes = HUGE_PAGE;
	if (is_huge(mapping.base, HUGE_PAGE, true))
		err = tlb_cpu_sweep(&limits, mapping.base, true, &sweep->series);
	munmap(mapping.start, mapping.size);
	return err ? err : tlb_detect(&sweep->series, &sweep->findings);
}

static int sweep_huge_pages(struct tlb_sweep *sweep, struct result *result,
			    tlb_progress_fn *progress)
{
	int err = sweep_within_huge_pages(sweep, progress);
	long zero_page = 0;

	if (err)
		return err;
	if (sweep->findings.level_count) {
		result_note(result,
			    "a huge page takes one TLB entry for each 4 KiB here, as when a "
			    "hypervisor backs it with small pages: the 2 MiB entries that "
			    "CPUID states cannot be measured");
		return 0;
	}
	sweep->series.count = 0;
	/* Without the huge zero page, reading would allocate 64 GiB. */
	if (!sysfile_read_long("/sys/kernel/mm/transparent_hugepage/use_zero_page", &zero_page) &&
	    zero_page)
		err = sweep_zero_pages(sweep, HUGE_PAGE, progress);
	if (!err && !sweep->series.count)
		result_note(result,
			    "huge pages were not measured: in "
			    "/sys/kernel/mm/transparent_hugepage, 'enabled' must be always or "
			    "madvise, and 'use_zero_page' 1");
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

	err = sweep_zero_pages(small, SMALL_PAGE, progress);
	if (err)
		return err;
	compare_with_cpuid(small, result);
	return sweep_huge_pages(huge, result, progress);
}
