// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * lib-costs OPERATION EVENTS: what one operation costs. That is the emulated machine's
 * instructions, or with $COSTS_IN_TICKS, ticks of the time-stamp counter.
 */
#include <cpuid.h>
#include <inttypes.h>
#include <signal.h>
#include <unistd.h>
#include <sys/mman.h>

#include "../vm/model/guest_abi.h"
#include "base/error.h"
#include "counters/perf_groups.h"
#include "known.h"

#ifdef WITH_PAPI
#include <papi.h>
#endif

#define BATCH 100
#define BATCHES 30

static uint64_t vm_total(enum vm_total total)
{
	unsigned int low, high, ebx, ecx;

	__cpuid_count(VM_LEAF_TOTAL, total, low, ebx, ecx, high);
	return (uint64_t)high << 32 | low;
}

static bool emulated;

static uint64_t now(void)
{
	return emulated ? vm_total(VM_TOTAL_INSTRUCTIONS) : __builtin_ia32_rdtsc();
}

/* The cheapest batch, which no interrupt fell in. */
#define LEAST(operation)                                               \
	({                                                             \
		uint64_t least = UINT64_MAX;                           \
		for (int batch = 0; batch < BATCHES; batch++) {        \
			uint64_t spent = now();                        \
			for (int i = 0; i < BATCH; i++) {              \
				operation;                             \
				__asm__ __volatile__("" ::: "memory"); \
			}                                              \
			spent = now() - spent;                         \
			least = spent < least ? spent : least;         \
		}                                                      \
		least;                                                 \
	})
#define REPORT(operation)                                                               \
	do {                                                                            \
		uint64_t loop = LEAST((void)0);                                         \
		printf("%" PRIu64 "\n", (LEAST(operation) - loop + BATCH / 2) / BATCH); \
	} while (0)

static struct pmubench set;
static uint64_t totals[PMUBENCH_SET_EVENTS];

static void read_totals(const char *events)
{
	open_or_exit(&set, events);
	REPORT(if (pmubench_read(&set, totals)) abort());
}

static void start_stop(const char *events)
{
	open_or_exit(&set, events);
	REPORT(pmubench_start(&set); pmubench_stop(&set));
}

static void named(const char *unused UNUSED)
{
	REPORT(PMUBENCH_BEGIN("a"); PMUBENCH_END("a"));
}

/* The loop that perf_event_open(2) prescribes. */
static inline uint64_t read_page(const volatile struct perf_event_mmap_page *page)
{
	uint32_t sequence;
	uint64_t count;

	do {
		uint32_t index;

		sequence = page->lock;
		index = page->index;
		count = page->offset;
		if (page->cap_user_rdpmc && index) {
			unsigned int shift = 64 - page->pmc_width;

			count += (int64_t)(__builtin_ia32_rdpmc(index - 1) << shift) >> shift;
		}
	} while (page->lock != sequence);
	return count;
}

static void open_group(const char *text, struct perf_groups *groups)
{
	static struct event_list events;
	static struct source source;

	if (source_open(&source, SOURCE_PERF) || events_parse(&source.cpu, text, &events) ||
	    perf_groups_open(groups, &source, &events, 0, 0)) {
		fprintf(stderr, "%s\n", error_message());
		exit(1);
	}
}

static void perf_page(const char *events)
{
	const struct perf_event_mmap_page *pages[4];
	struct perf_groups groups;

	open_group(events, &groups);
	for (int i = 0; i < 4; i++)
		pages[i] = mmap(NULL, 4096, PROT_READ, MAP_SHARED, groups.groups[0].fds[i], 0);
	REPORT(for (int e = 0; e < 4; e++) totals[e] = read_page(pages[e]));
}

static void perf_read(const char *events)
{
	struct perf_groups groups;
	struct perf_values values;

	open_group(events, &groups);
	REPORT(if (read(groups.groups[0].fds[0], &values, sizeof(values)) <= 0) abort());
}

#ifdef WITH_PAPI
static void papi_read(const char *events)
{
	char *names = strdup(events);
	long long values[PMUBENCH_SET_EVENTS];
	int papi = PAPI_NULL;

	PAPI_library_init(PAPI_VER_CURRENT);
	PAPI_create_eventset(&papi);
	for (char *name; (name = strsep(&names, ","));)
		if (PAPI_add_named_event(papi, name))
			exit(1);
	if (PAPI_start(papi))
		exit(1);
	REPORT(if (PAPI_read(papi, values)) abort());
}

static void papi_region(const char *events)
{
	setenv("PAPI_EVENTS", events, true);
	REPORT(if (PAPI_hl_region_begin("a") || PAPI_hl_region_end("a")) abort());
	fflush(stdout);
	_exit(0); /* before PAPI writes its report */
}
#endif

/* Instructions and MSR writes of going off the CPU and coming back, under "partner". */
static void context_switch(const char *events)
{
	uint64_t writes = UINT64_MAX, cost;

	if (events)
		open_or_exit(&set, events);
	cost = LEAST(sched_yield());
	for (int batch = 0; batch < BATCHES; batch++) {
		uint64_t written = vm_total(VM_TOTAL_MSR_WRITES);

		for (int i = 0; i < BATCH; i++)
			sched_yield();
		written = vm_total(VM_TOTAL_MSR_WRITES) - written;
		writes = written < writes ? written : writes;
	}
	printf("%" PRIu64 " %" PRIu64 "\n", cost / BATCH, writes / BATCH);
}

static void finish(int signal UNUSED)
{
	_exit(0);
}

/* An uncounted process of equal priority: it starts the command, and hands the CPU back until that
 * has ended. */
static void partner(const char *command)
{
	move_to(0);
	if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 1 }))
		exit(1);
	signal(SIGCHLD, finish);
	if (!fork())
		_exit(execlp("sh", "sh", "-c", command, NULL));
	for (;;)
		sched_yield();
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "read", read_totals },      { "start-stop", start_stop },   { "named", named },
		{ "perf-page", perf_page },   { "perf-read", perf_read },
#ifdef WITH_PAPI
		{ "papi-read", papi_read },   { "papi-region", papi_region },
#endif
		{ "switch", context_switch }, { "partner", partner },	      {},
	};

	emulated = !getenv("COSTS_IN_TICKS");
	return run_scenario(scenarios, argc, argv);
}
