// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/error.h"
#include "counters/family.h"
#include "counters/module_set.h"
#include "counters/perf_groups.h"

#define ATTACH_TRIES 20
#define READ_TRIES 1000

struct family {
	const struct source *source;
	const struct event_list *events;
	enum family_start start;
	int set; /* the module's, or -1 */
	/* perf_event needs groups for each thread that there was at the start. */
	size_t thread_count;
	struct perf_groups *threads;
};

struct thread_list {
	int count;
	struct dirent **entries; /* sorted */
};

static int is_thread(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

static int list_threads(pid_t pid, struct thread_list *list)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	list->count = scandir(path, &list->entries, is_thread, versionsort);
	if (list->count >= 0)
		return 0;
	*list = (struct thread_list){};
	return errno == ENOENT ? error_input("there is no process %d", pid) :
				 error_sys("cannot read %s", path);
}

static void free_threads(struct thread_list *list)
{
	while (list->count)
		free(list->entries[--list->count]);
	free(list->entries);
}

static bool has_newcomer(const struct thread_list *before, const struct thread_list *after)
{
	int known = 0;

	for (int i = 0; i < before->count && known < after->count; i++)
		known += !strcmp(before->entries[i]->d_name, after->entries[known]->d_name);
	return known < after->count;
}

static void detach(struct family *family)
{
	while (family->thread_count)
		perf_groups_close(&family->threads[--family->thread_count]);
	free(family->threads);
	family->threads = NULL;
}

static int attach_thread(struct family *family, pid_t tid, unsigned int flags)
{
	int err = perf_groups_open(&family->threads[family->thread_count], family->source,
				   family->events, tid, flags | PERF_GROUPS_INHERIT);

	family->thread_count += !err;
	return err;
}

static int attach_threads(struct family *family, const struct thread_list *list)
{
	family->threads = calloc(list->count + 1, sizeof(*family->threads));
	if (!family->threads)
		return error_nomem();
	for (int i = 0; i < list->count; i++) {
		int err = attach_thread(family, strtol(list->entries[i]->d_name, NULL, 10), 0);

		if (err && err != -ESRCH)
			return err;
	}
	return 0;
}

/* A thread born meanwhile may or may not have inherited the events, so begin again. */
static int attach_running(struct family *family, pid_t pid)
{
	for (int try = 0; try < ATTACH_TRIES; try++) {
		struct thread_list before, after = {};
		int err = list_threads(pid, &before);
		bool changed;

		if (!err)
			err = attach_threads(family, &before);
		if (!err)
			err = list_threads(pid, &after);
		changed = has_newcomer(&before, &after);
		free_threads(&before);
		free_threads(&after);
		if (err || !changed)
			return err;
		detach(family);
	}
	return error_set(EAGAIN, "process %d starts threads faster than perf_event can attach",
			 pid);
}

static int attach_held(struct family *family, pid_t pid)
{
	family->threads = malloc(sizeof(*family->threads));
	return family->threads ? attach_thread(family, pid, PERF_GROUPS_ON_EXEC) : error_nomem();
}

static bool uses(const struct family *family, enum source_kind kind)
{
	for (size_t i = 0; i < family->events->count; i++)
		if (source_of(family->source, &family->events->events[i]) == kind)
			return true;
	return false;
}

static int attach(struct family *family, pid_t pid)
{
	bool now = family->start == FAMILY_NOW;

	if (uses(family, SOURCE_MODULE)) {
		family->set = module_set_open(family->source, family->events, PMUBENCH_SCOPE_FAMILY,
					      now ? 0 : PMUBENCH_ON_EXEC, pid);
		if (family->set < 0)
			return family->set;
	}
	if (!uses(family, SOURCE_PERF))
		return 0;
	return now ? attach_running(family, pid) : attach_held(family, pid);
}

int family_open(struct family **family, const struct source *source,
		const struct event_list *events, pid_t pid, enum family_start start)
{
	int err;

	*family = malloc(sizeof(**family));
	if (!*family)
		return error_nomem();
	**family = (struct family){ .source = source, .events = events, .start = start, .set = -1 };
	err = attach(*family, pid);
	if (err) {
		family_close(*family);
		*family = NULL;
	}
	return err;
}

void family_close(struct family *family)
{
	if (!family)
		return;
	if (family->set >= 0)
		close(family->set);
	detach(family);
	free(family);
}

struct coverage {
	uint64_t enabled_ns, running_ns;
	unsigned int groups;
};

/* ECHILD passes: a dying thread is taking its copy of the group apart. */
static int read_leader(int fd, struct perf_values *values)
{
	for (int try = 0; read(fd, values, sizeof(*values)) <= 0; try++) {
		if (errno != ECHILD || try == READ_TRIES)
			return error_sys("cannot read perf events");
		usleep(1000);
	}
	return 0;
}

static int read_group(const struct family *family, size_t index, struct family_totals *totals,
		      struct coverage *coverage)
{
	struct coverage sum = {};
	const struct perf_group *group = NULL;

	for (size_t thread = 0; thread < family->thread_count; thread++) {
		struct perf_values values;
		int err;

		group = &family->threads[thread].groups[index];
		if (!group->count)
			return 0;
		err = read_leader(group->fds[0], &values);
		if (err)
			return err;
		for (unsigned int i = 0; i < group->count; i++)
			totals->counts[group->events[i]] += values.values[i];
		sum.enabled_ns += values.enabled_ns;
		sum.running_ns += values.running_ns;
	}
	for (unsigned int i = 0; group && i < group->count; i++) {
		struct coverage *event = &coverage[group->events[i]];

		if (!event->groups++ || sum.enabled_ns < event->enabled_ns)
			event->enabled_ns = sum.enabled_ns;
		event->running_ns += sum.running_ns;
	}
	return 0;
}

static const char *perf_missing(const struct family *family, const struct event *event,
				const struct coverage *coverage)
{
	const struct event_cpu *cpu = &family->source->cpu;

	if (family->start == FAMILY_ON_EXEC && !coverage->enabled_ns)
		return "the program did not start, or is setuid";
	if (!perf_groups_missed(coverage->enabled_ns, coverage->running_ns, coverage->groups > 1))
		return NULL;
	return event->core_types != cpu->core_types ? MISSING_CORE_TYPE : MISSING_SHARED;
}

static const char *module_missing(unsigned int why)
{
	if (why & PMUBENCH_WHY_PRIVILEGED)
		return "it ran a setuid program, which only root may count";
	if (why & PMUBENCH_WHY_DISTURBED)
		return "someone else wrote the counters' registers";
	return why & PMUBENCH_WHY_CPU ? "it ran on a CPU that 'enable --cpus' left out" :
					MISSING_CORE_TYPE;
}

static int read_set(const struct family *family, struct family_totals *totals)
{
	struct pmubench_set_totals set;

	if (ioctl(family->set, PMUBENCH_IOC_TOTALS, &set))
		return errno == ESTALE ? error_set(ESTALE, MISSING_STALE) :
					 error_sys("cannot read the module's counts");
	for (size_t i = 0, place = 0; i < family->events->count; i++) {
		if (family->events->events[i].kind != EVENT_HARDWARE)
			continue;
		totals->counts[i] = set.counts[place];
		if (set.invalid & BIT(place++))
			totals->missing[i] = module_missing(set.why);
	}
	return 0;
}

int family_read(const struct family *family, const struct rusage *usage,
		struct family_totals *totals)
{
	struct coverage coverage[EVENT_LIST_MAX] = {};
	int err = 0;

	*totals = (struct family_totals){};
	if (family->set >= 0)
		err = read_set(family, totals);
	for (size_t group = 0; !err && group < PERF_GROUPS; group++)
		err = read_group(family, group, totals, coverage);

	for (size_t i = 0; !err && i < family->events->count; i++) {
		const struct event *event = &family->events->events[i];
		enum source_kind kind = source_of(family->source, event);

		if (kind == SOURCE_PERF)
			totals->missing[i] = perf_missing(family, event, &coverage[i]);
		else if (kind == SOURCE_RUSAGE && usage)
			totals->counts[i] = source_from_rusage(event->software, usage);
		else if (kind == SOURCE_RUSAGE)
			totals->missing[i] = "perf_event may not count it for this user";
	}
	return err;
}
