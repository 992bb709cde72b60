// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A mapping keeps its event or set alive, so a meter holds a descriptor only for what it must read
 * with a system call.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/error.h"
#include "counters/meter.h"
#include "counters/module_set.h"
#include "counters/perf_open.h"

/* Descriptors go from here up, clear of the numbers that the program expects to get. */
#define HIGH_FD 512

void *meter_memory(size_t size, size_t wiped)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (memory != MAP_FAILED && !madvise(memory, wiped, MADV_WIPEONFORK))
		return memory;
	error_record(ERROR_SYSTEM, "cannot map memory for a thread's counts");
	if (memory != MAP_FAILED)
		munmap(memory, size);
	return NULL;
}

static int add_default(const struct source *source, const char *name, struct event_list *events)
{
	size_t count = events->count;
	int err = events_parse(&source->cpu, name, events);

	if (!err)
		err = source_admit(source, &events->events[count]);
	if (!err)
		err = source_assign(source, events);
	if (err)
		events->count = count;
	return err;
}

int meter_prepare(const struct source *source, struct event_list *events)
{
	static const char *const defaults[] = { "cycles", "instructions", "branch-misses",
						"cache-misses" };
	int err = 0;

	if (!events->count) {
		for (size_t i = 0; i < ARRAY_SIZE(defaults); i++)
			add_default(source, defaults[i], events);
		return events->count ? 0 : add_default(source, "page-faults", events);
	}
	for (size_t i = 0; !err && i < events->count; i++)
		err = source_admit(source, &events->events[i]);
	if (!err)
		err = source_assign(source, events);
	if (err == -ENOSPC && source->kind == SOURCE_PERF &&
	    source->counters != event_host_counters())
		error_record(ERROR_INPUT, "%s; 'sudo sysctl kernel.nmi_watchdog=0' frees one more",
			     error_message());
	if (!err && events->count > METER_EVENTS)
		err = error_input("a thread counts at most %d events at once", METER_EVENTS);
	return err;
}

static const void *map_page(void *place, int fd, off_t offset)
{
	void *page = mmap(place, PAGE_BYTES, PROT_READ, MAP_SHARED | (place ? MAP_FIXED : 0), fd,
			  offset);

	return page == MAP_FAILED ? NULL : page;
}

static void unmap_page(const void *page)
{
	if (page)
		munmap((void *)page, PAGE_BYTES);
}

static int no_perf_page(void)
{
	return errno == EPERM ?
		       error_set(
			       ENOMEM,
			       "too little memory may be locked for perf_event: raise 'ulimit -l'") :
		       error_sys("cannot map a perf event");
}

static int open_module(struct meter *meter, const struct source *source,
		       const struct event_list *events)
{
	int set = module_set_open(source, events, PMUBENCH_SCOPE_THREAD, 0, 0), err = 0;

	if (set < 0)
		return set;
	meter->page = map_page(NULL, set, PMUBENCH_THREAD_OFFSET);
	if (meter->page)
		meter->hardware = METER_MODULE_PAGE;
	else if (errno == EPERM)
		err = error_set(
			EPERM,
			"rdpmc is forbidden: write 1 to /sys/bus/event_source/devices/cpu*/rdpmc, or run 'sudo pmubench-ctl disable' to use perf_event");
	else
		err = error_sys("cannot map " PMUBENCH_DEVICE);
	close(set);
	return err;
}

static int map_groups(struct meter *meter)
{
	const struct perf_group *groups = meter->groups.groups;
	size_t count = 0;
	char *page;

	for (size_t g = 0; g < PERF_GROUPS; g++)
		count += groups[g].count;
	if (!count)
		return 0;
	page = mmap(NULL, count * PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (page == MAP_FAILED)
		return error_nomem();
	meter->pages = page;
	for (size_t g = 0; g < PERF_GROUPS; g++) {
		for (unsigned int i = 0; i < groups[g].count; i++, page += PAGE_BYTES) {
			/* A failure leaves a hole, which another thread may take: give up the rest.
			 */
			if (!map_page(page, groups[g].fds[i], 0))
				return no_perf_page();
			meter->page_count++;
		}
	}
	return 0;
}

static int keep_leader(const struct perf_group *group, struct meter_file *file)
{
	struct perf_values values;
	struct rlimit limit;
	int fd;

	if (!group->count)
		return 0;
	if (!read(group->fds[0], &values, sizeof(values)))
		return -ENOSPC;
	getrlimit(RLIMIT_NOFILE, &limit);
	fd = fcntl(group->fds[0], F_DUPFD_CLOEXEC, MIN(HIGH_FD, limit.rlim_cur / 2));
	if (fd < 0)
		return error_set(EMFILE,
				 "no descriptor is left for perf events: raise 'ulimit -n'");
	file->fd = fd;
	ioctl(fd, PERF_EVENT_IOC_ID, &file->id);
	return 0;
}

/* On a hybrid, a migration could make rdpmc name a counter that the new core lacks, and fault. */
static int choose_perf_way(struct meter *meter, const struct source *source)
{
	const struct perf_event_mmap_page *leader = (const void *)meter->pages;
	int err = 0;

	if (!source->cpu.hybrid && leader->cap_user_rdpmc) {
		meter->hardware =
			leader->pmc_width == 48 ? METER_PERF_PAGES : METER_PERF_OTHER_WIDTH;
		meter->sign = BIT(leader->pmc_width - 1);
		err = leader->index ? 0 : -ENOSPC;
	} else {
		meter->hardware = METER_PERF_CALLS;
		for (size_t g = 0; !err && g < PERF_SOFTWARE_GROUP; g++)
			err = keep_leader(&meter->groups.groups[g], &meter->files[g]);
	}
	if (err != -ENOSPC)
		return err;
	return error_set(
		ENOSPC,
		"%u events do not fit: perf_event has %d counters, and others are using some",
		meter->hardware_count, __builtin_popcountll(source->counters));
}

static int open_perf(struct meter *meter, const struct source *source,
		     const struct event_list *events)
{
	struct perf_groups opened;
	int err = perf_groups_open(&opened, source, events, 0, PERF_GROUPS_PINNED);

	if (err)
		return err;
	meter->groups = opened;
	err = map_groups(meter);
	if (!err && meter->hardware_count && source->kind == SOURCE_PERF)
		err = choose_perf_way(meter, source);
	if (!err)
		err = keep_leader(&opened.groups[PERF_SOFTWARE_GROUP],
				  &meter->files[PERF_SOFTWARE_GROUP]);
	perf_groups_close(&opened);
	return err;
}

/*
 * Counting perf's context switches needs a privilege. But it rewrites any software event's page
 * whenever the thread comes back on, and the page's lock shows that.
 */
static int watch_switches(struct meter *meter, const struct source *source)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.exclude_kernel = true,
	};
	int fd, err;

	if (meter->page) {
		meter->switches = (const uint32_t *)&meter->page->switches;
		return 0;
	}
	if (!source->software_modes || meter->rusage) {
		meter->rusage = true;
		meter->switches = &meter->rusage_switches;
		return 0;
	}
	fd = perf_open(&attr, 0, -1, -1);
	if (fd < 0)
		return fd;
	meter->switch_page = map_page(NULL, fd, 0);
	err = meter->switch_page ? 0 : no_perf_page();
	if (!err)
		meter->switches = &meter->switch_page->lock;
	close(fd);
	return err;
}

static void sort_events(struct meter *meter, const struct source *source,
			const struct event_list *events)
{
	for (size_t i = 0; i < events->count; i++) {
		const struct event *event = &events->events[i];

		if (event->kind == EVENT_HARDWARE) {
			meter->places[meter->hardware_count++] = i;
			meter->hardware_events |= BIT(i);
			if (event->core_types != source->cpu.core_types)
				meter->one_core_type |= BIT(i);
		} else if (source_of(source, event) == SOURCE_RUSAGE) {
			meter->rusage = true;
			meter->software[i] = event->software;
			if (event_is_clock(event))
				meter->rusage_clocks |= BIT(i);
			else
				meter->rusage_events |= BIT(i);
		}
	}
}

int meter_open(struct meter *meter, const struct source *source, const struct event_list *events)
{
	int err = 0;

	*meter = (struct meter){ .count = events->count };
	sort_events(meter, source, events);
	if (meter->hardware_count && source->kind == SOURCE_MODULE)
		err = open_module(meter, source, events);
	if (!err)
		err = open_perf(meter, source, events);
	if (!err)
		err = watch_switches(meter, source);
	if (err) {
		meter_close(meter);
		return err;
	}
	if (meter->hardware_count == meter->count && meter->hardware <= METER_PERF_PAGES)
		meter->whole = meter->hardware;
	meter->status = meter->whole == METER_MODULE_PAGE ? meter->page : &meter->own_status;
	return 0;
}

void meter_close_files(const struct meter_file files[PERF_GROUPS])
{
	for (size_t g = 0; g < PERF_GROUPS; g++)
		if (files[g].fd && meter_file_is_ours(&files[g]))
			close(files[g].fd);
}

void meter_close(struct meter *meter)
{
	meter_close_files(meter->files);
	if (meter->page_count)
		munmap(meter->pages, meter->page_count * PAGE_BYTES);
	unmap_page(meter->page);
	unmap_page(meter->switch_page);
	*meter = (struct meter){};
}

static int compare(const void *a, const void *b)
{
	const uint64_t *x = a, *y = b;

	return (*x > *y) - (*x < *y);
}

uint64_t meter_cost(uint64_t tries[METER_TRIES])
{
	qsort(tries, METER_TRIES, sizeof(*tries), compare);
	return tries[METER_TRIES / 2];
}

const char *meter_why_missing(const struct source *source, const struct event *event,
			      uint32_t missing)
{
	if (event->kind == EVENT_SOFTWARE)
		return "the program closed its descriptor";
	if (missing & PMUBENCH_STALE)
		return MISSING_STALE;
	if (event->core_types != source->cpu.core_types)
		return MISSING_CORE_TYPE;
	if (source->kind == SOURCE_PERF)
		return MISSING_SHARED;
	return "it ran on a CPU that 'enable --cpus' left out, or someone else wrote the registers";
}
