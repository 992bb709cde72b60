// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/error.h"
#include "counters/perf_groups.h"
#include "counters/perf_open.h"

static int add_member(struct perf_group *group, struct perf_event_attr *attr, size_t index,
		      pid_t tid, unsigned int flags)
{
	bool leader = !group->count;
	int fd;

	if (group->count == ARRAY_SIZE(group->fds))
		return error_input("at most %zu events of a kind count at once",
				   ARRAY_SIZE(group->fds));
	attr->read_format =
		PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	attr->inherit = !!(flags & PERF_GROUPS_INHERIT);
	attr->disabled = leader;
	attr->enable_on_exec = leader && flags & PERF_GROUPS_ON_EXEC;
	attr->pinned = leader && flags & PERF_GROUPS_PINNED;
	fd = perf_open(attr, tid, -1, leader ? -1 : group->fds[0]);
	if (fd < 0)
		return fd;
	group->fds[group->count] = fd;
	group->events[group->count++] = index;
	return 0;
}

static int add_event(struct perf_groups *groups, const struct source *source,
		     const struct event *event, size_t index, pid_t tid, unsigned int flags)
{
	bool software = event->kind == EVENT_SOFTWARE;

	for_each_core_type(type, software ? 1 : event->core_types) {
		struct perf_group *group = &groups->groups[software ? PERF_SOFTWARE_GROUP : type];
		struct perf_event_attr attr;
		int err = event_to_perf(&source->cpu, event, type, &attr);

		if (!err)
			err = add_member(group, &attr, index, tid, flags);
		if (err)
			return error_set(-err, "cannot count '%s': %s", event->name,
					 error_message());
	}
	return 0;
}

int perf_groups_open(struct perf_groups *groups, const struct source *source,
		     const struct event_list *events, pid_t tid, unsigned int flags)
{
	int err = 0;

	*groups = (struct perf_groups){};
	for (size_t i = 0; !err && i < events->count; i++)
		if (source_of(source, &events->events[i]) == SOURCE_PERF)
			err = add_event(groups, source, &events->events[i], i, tid, flags);

	for (size_t i = 0; !err && !(flags & PERF_GROUPS_ON_EXEC) && i < PERF_GROUPS; i++)
		if (groups->groups[i].count &&
		    ioctl(groups->groups[i].fds[0], PERF_EVENT_IOC_ENABLE, 0))
			err = error_sys("cannot start perf events");
	if (err)
		perf_groups_close(groups);
	return err;
}

void perf_groups_close(struct perf_groups *groups)
{
	for (struct perf_group *group = groups->groups; group < groups->groups + PERF_GROUPS;
	     group++)
		while (group->count)
			close(group->fds[--group->count]);
}

/* A hybrid's two groups are started and read one after the other, so their times differ a little.
 */
bool perf_groups_missed(uint64_t enabled_ns, uint64_t running_ns, bool hybrid)
{
	return running_ns + (hybrid ? enabled_ns / 1000 : 0) < enabled_ns;
}
