// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Opening the events of a struct perf_rings, and mapping their rings. */
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/user.h>
#include <unistd.h>

#include "base/array.h"
#include "counters/perf_open.h"
#include "record/perf_rings.h"
#include "record/running.h"

#define MIN_RING_BYTES (32 * 1024)
#define MAX_TOTAL_BYTES BIT(27)
#define ATTACH_TRIES 5
#define EVERY_TASK (-1)

struct attachment {
	struct perf_rings *rings;
	struct file_event *events;
	size_t event_count;
	struct cpulist cpus;
	bool at_exec;
	struct scope *scope;
};

struct perf_event_attr perf_rings_attr(uint64_t sample_type)
{
	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.sample_type = sample_type | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU,
		.sample_id_all = true,
		.use_clockid = true,
		.clockid = CLOCK_MONOTONIC,
		.inherit = true,
		.disabled = true,
		.exclude_kernel = true,
		.exclude_hv = true,
	};
}

static int open_as_able(const struct attachment *attachment, struct file_event *event, pid_t task,
			int cpu, int group)
{
	struct perf_event_attr attr = event->attr;
	int fd;

	attr.enable_on_exec = attachment->at_exec;
	attr.watermark = true;
	attr.wakeup_watermark = attachment->rings->ring_bytes / 8;
	attr.read_format = FORMAT_LOST;
	fd = perf_open(&attr, task, cpu, group);
	if (fd == -EINVAL) { /* before Linux 6.0 */
		attr.read_format = 0;
		fd = perf_open(&attr, task, cpu, group);
	}
	return fd;
}

/* Returns the descriptor. */
static int open_event(const struct attachment *attachment, struct file_event *event, pid_t task,
		      int cpu, int group)
{
	struct perf_rings *rings = attachment->rings;
	int fd = open_as_able(attachment, event, task, cpu, group);
	uint64_t id;

	/* As precise as it can be, like perf's :P. */
	while ((fd == -EINVAL || fd == -EOPNOTSUPP) && event->attr.precise_ip > 1) {
		event->attr.precise_ip--;
		fd = open_as_able(attachment, event, task, cpu, group);
	}
	if (fd == -EMFILE)
		return error_set(EMFILE,
				 "each thread takes descriptors on each CPU: raise 'ulimit -Hn'");
	if (fd < 0)
		return fd;
	if (array_append(rings->fds, rings->fd_count, (struct perf_fd){ fd, cpu })) {
		close(fd);
		return -ENOMEM;
	}
	if (ioctl(fd, PERF_EVENT_IOC_ID, &id))
		return error_sys("cannot identify a perf event");
	return array_append(event->ids, event->id_count, id) ?: fd;
}

/* Each type of core of a hybrid is a PMU that lists its CPUs. */
static bool counts_on(const struct file_event *event, unsigned int cpu)
{
	struct cpulist cpus;
	char path[96];

	snprintf(path, sizeof(path), PMU_FOLDER "/%s/cpus", event->pmu);
	return strncmp(event->pmu, "cpu_", 4) || cpulist_read(path, &cpus) ||
	       cpulist_has(&cpus, cpu);
}

static int open_task(const struct attachment *attachment, pid_t task)
{
	if (attachment->rings->side_band)
		scope_add_thread(attachment->scope, task);
	cpulist_for_each(cpu, &attachment->cpus) {
		int fd = -1;

		for (size_t i = 0; i < attachment->event_count; i++) {
			if (!counts_on(&attachment->events[i], cpu))
				continue;
			fd = open_event(attachment, &attachment->events[i], task, cpu,
					attachment->rings->members & BIT(i) ? fd : -1);
			if (fd < 0)
				return fd;
		}
	}
	return 0;
}

static void close_events(const struct attachment *attachment)
{
	perf_rings_close(attachment->rings);
	for (size_t i = 0; i < attachment->event_count; i++) {
		free(attachment->events[i].ids);
		attachment->events[i].ids = NULL;
		attachment->events[i].id_count = 0;
	}
}

static bool has_new_ids(const struct task_list *now, const struct task_list *before)
{
	for (size_t i = 0, known = 0; i < now->count; i++) {
		while (known < before->count && before->ids[known] < now->ids[i])
			known++;
		if (known == before->count || before->ids[known] != now->ids[i])
			return true;
	}
	return false;
}

/* A thread that starts meanwhile may or may not have inherited the events, so then start again. */
static int open_threads(const struct attachment *attachment, pid_t pid)
{
	struct perf_rings *rings = attachment->rings;
	struct task_list threads, later;
	int err = running_list(pid, &threads);

	rings->missed_threads = true;
	for (int tries = 0; !err && rings->missed_threads && tries < ATTACH_TRIES; tries++) {
		close_events(attachment);
		for (size_t i = 0; i < threads.count && (!err || err == -ESRCH); i++)
			err = open_task(attachment, threads.ids[i]);
		if (err && err != -ESRCH)
			break;
		err = running_list(pid, &later);
		rings->missed_threads = has_new_ids(&later, &threads);
		free(threads.ids);
		threads = later;
	}
	free(threads.ids);
	return err ?: rings->fd_count ? 0 : error_input("process %d has ended", pid);
}

static void unmap_rings(struct perf_rings *rings)
{
	while (rings->map_count)
		munmap(rings->maps[--rings->map_count], PAGE_SIZE + rings->ring_bytes);
}

/* @owners has, for each CPU, the first descriptor on it or 0. */
static int map_rings(struct perf_rings *rings, const int *owners)
{
	for (unsigned int cpu = 0; cpu < CPULIST_MAX; cpu++) {
		void *map;

		if (!owners[cpu])
			continue;
		map = mmap(NULL, PAGE_SIZE + rings->ring_bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
			   owners[cpu], 0);
		if (map == MAP_FAILED)
			return error_sys(
				"cannot lock memory for perf_event's buffers (raise 'ulimit -l')");
		rings->maps[rings->map_count++] = map;
	}
	return 0;
}

static int connect_rings(const struct attachment *attachment, int epoll)
{
	/* Edge-triggered, since the event of a task that has ended is readable for good. */
	struct epoll_event watch = { .events = EPOLLIN | EPOLLET };
	struct perf_rings *rings = attachment->rings;
	const struct perf_fd *fd, *end = rings->fds + rings->fd_count;
	int owners[CPULIST_MAX] = {}, err;

	for (fd = rings->fds; fd < end; fd++)
		owners[fd->cpu] = owners[fd->cpu] ?: fd->fd;
	rings->maps = calloc(cpulist_count(&attachment->cpus), sizeof(*rings->maps));
	if (!rings->maps)
		return error_nomem();
	while ((err = map_rings(rings, owners)) && rings->ring_bytes > MIN_RING_BYTES) {
		unmap_rings(rings);
		rings->ring_bytes /= 2;
	}
	for (fd = rings->fds; fd < end && !err; fd++)
		if (fd->fd == owners[fd->cpu] ?
			    epoll_ctl(epoll, EPOLL_CTL_ADD, fd->fd, &watch) :
			    ioctl(fd->fd, PERF_EVENT_IOC_SET_OUTPUT, owners[fd->cpu]))
			err = error_sys("cannot connect a perf event to its buffer");
	for (fd = rings->fds; fd < end && !err && !attachment->at_exec; fd++)
		if (ioctl(fd->fd, PERF_EVENT_IOC_ENABLE, 0))
			err = error_sys("cannot start a perf event");
	return err;
}

int perf_rings_open(struct perf_rings *rings, struct capture *capture, struct file_event *events,
		    size_t count, size_t ring_bytes)
{
	pid_t task = rings->per_cpu || !capture->pid ? EVERY_TASK : capture->pid;
	struct attachment attachment = { rings, events, count, .scope = &capture->scope,
					 .at_exec = task != EVERY_TASK && !capture->options->pid };
	/* A task's events go on offline CPUs too, in case they come up. */
	int err = task == EVERY_TASK ?
			  cpulist_online(&attachment.cpus) :
			  cpulist_read("/sys/devices/system/cpu/present", &attachment.cpus);

	if (err)
		return err;
	while (ring_bytes * cpulist_count(&attachment.cpus) > MAX_TOTAL_BYTES &&
	       ring_bytes > MIN_RING_BYTES)
		ring_bytes /= 2;
	rings->ring_bytes = ring_bytes;
	rings->identified = events->attr.sample_type & PERF_SAMPLE_IDENTIFIER;
	err = task == capture->options->pid ? open_threads(&attachment, task) :
					      open_task(&attachment, task);
	err = err ?: connect_rings(&attachment, capture->epoll);
	if (err)
		close_events(&attachment);
	return err;
}

void perf_rings_close(struct perf_rings *rings)
{
	unmap_rings(rings);
	while (rings->fd_count)
		close(rings->fds[--rings->fd_count].fd);
	free(rings->maps);
	free(rings->fds);
	rings->maps = NULL;
	rings->fds = NULL;
}
