// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/user.h>
#include <unistd.h>

#include "base/array.h"
#include "counters/perf_open.h"
#include "record/perf_rings.h"

#define MIN_RING_BYTES (32 * 1024)
#define MAX_TOTAL_BYTES BIT(27)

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
		.enable_on_exec = true,
		.exclude_kernel = true,
		.exclude_hv = true,
	};
}

static int open_event(struct perf_rings *rings, struct file_event *event, pid_t pid, int cpu)
{
	struct perf_event_attr attr = event->attr;
	uint64_t id;
	int fd;

	attr.watermark = true;
	attr.wakeup_watermark = rings->ring_bytes / 8;
	attr.read_format = FORMAT_LOST;
	fd = perf_open(&attr, pid, cpu, -1);
	if (fd == -EINVAL) { /* before Linux 6.0 */
		attr.read_format = 0;
		fd = perf_open(&attr, pid, cpu, -1);
	}
	if (fd < 0)
		return fd;
	if (array_append(rings->fds, rings->fd_count, fd)) {
		close(fd);
		return -ENOMEM;
	}
	if (ioctl(fd, PERF_EVENT_IOC_ID, &id))
		return error_sys("cannot identify a perf event");
	return array_append(event->ids, event->id_count, id);
}

static void unmap_rings(struct perf_rings *rings)
{
	while (rings->map_count)
		munmap(rings->maps[--rings->map_count], PAGE_SIZE + rings->ring_bytes);
}

static int map_rings(struct perf_rings *rings, size_t cpus)
{
	rings->maps = calloc(cpus, sizeof(*rings->maps));
	if (!rings->maps)
		return error_nomem();
	while (rings->map_count < cpus) {
		void *map = mmap(NULL, PAGE_SIZE + rings->ring_bytes, PROT_READ | PROT_WRITE,
				 MAP_SHARED, rings->fds[rings->map_count * rings->event_count], 0);

		if (map != MAP_FAILED) {
			rings->maps[rings->map_count++] = map;
		} else if (rings->ring_bytes > MIN_RING_BYTES) {
			unmap_rings(rings);
			rings->ring_bytes /= 2;
		} else {
			return error_sys(
				"cannot lock memory for perf_event's buffers (raise 'ulimit -l')");
		}
	}
	return 0;
}

static int connect_rings(struct perf_rings *rings, int epoll)
{
	/* Edge-triggered, since the event of a task that has ended is readable for good. */
	struct epoll_event watch = { .events = EPOLLIN | EPOLLET };

	for (size_t first = 0; first < rings->fd_count; first += rings->event_count) {
		const int *fds = &rings->fds[first];
		int failed = epoll_ctl(epoll, EPOLL_CTL_ADD, fds[0], &watch);

		for (size_t i = 1; i < rings->event_count && !failed; i++)
			failed = ioctl(fds[i], PERF_EVENT_IOC_SET_OUTPUT, fds[0]);
		if (failed)
			return error_sys("cannot connect a perf event to its buffer");
	}
	return 0;
}

int perf_rings_open(struct perf_rings *rings, const struct capture *capture,
		    struct file_event *events, size_t count, size_t ring_bytes)
{
	struct cpulist cpus;
	/* Offline CPUs too, in case they come up. */
	int err = cpulist_read("/sys/devices/system/cpu/present", &cpus);

	if (err)
		return err;
	while (ring_bytes * cpulist_count(&cpus) > MAX_TOTAL_BYTES && ring_bytes > MIN_RING_BYTES)
		ring_bytes /= 2;
	rings->ring_bytes = ring_bytes;
	rings->event_count = count;
	cpulist_for_each(cpu, &cpus)
		for (size_t i = 0; i < count; i++)
			err = err ?: open_event(rings, &events[i], capture->pid, cpu);
	return err					      ?:
		       map_rings(rings, cpulist_count(&cpus)) ?:
								connect_rings(rings, capture->epoll);
}

static void copy_out(void *to, const char *ring, size_t ring_bytes, uint64_t position, size_t size)
{
	size_t start = position & (ring_bytes - 1), first = MIN(size, ring_bytes - start);

	memcpy(to, ring + start, first);
	if (first < size)
		memcpy((char *)to + first, ring, size - first);
}

static void drain_ring(struct perf_rings *rings, struct perf_event_mmap_page *control,
		       struct writer *writer)
{
	uint64_t head = __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE), *copy, lost[3];
	const char *ring = (const char *)control + PAGE_SIZE;
	struct perf_event_header header;

	for (uint64_t tail = control->data_tail; tail != head; tail += header.size) {
		copy_out(&header, ring, rings->ring_bytes, tail, sizeof(header));
		rings->samples += header.type == PERF_RECORD_SAMPLE;
		if (header.type == PERF_RECORD_LOST) {
			copy_out(lost, ring, rings->ring_bytes, tail, sizeof(lost));
			rings->lost += lost[2]; /* after the header and the id */
			if (rings->side_band)
				continue;
		}
		copy = writer_reserve(writer, header.size);
		copy_out(copy, ring, rings->ring_bytes, tail, header.size);
		if (rings->side_band && writer->sample_type & PERF_SAMPLE_IDENTIFIER)
			copy[header.size / sizeof(*copy) - 1] = 0;
	}
	__atomic_store_n(&control->data_tail, head, __ATOMIC_RELEASE);
}

void perf_rings_drain(struct perf_rings *rings, struct writer *writer)
{
	for (size_t i = 0; i < rings->map_count; i++)
		drain_ring(rings, rings->maps[i], writer);
}

void perf_rings_stop(struct perf_rings *rings, struct writer *writer)
{
	uint64_t lost = 0;

	for (size_t i = 0; i < rings->fd_count; i++) {
		uint64_t count_and_lost[2];

		ioctl(rings->fds[i], PERF_EVENT_IOC_DISABLE, 0);
		if (read(rings->fds[i], count_and_lost, sizeof(count_and_lost)) ==
		    sizeof(count_and_lost))
			lost += count_and_lost[1];
	}
	perf_rings_drain(rings, writer);
	/* A ring tells of a loss only with its next record, which may never come. */
	rings->lost = MAX(rings->lost, lost);
}

void perf_rings_close(struct perf_rings *rings)
{
	unmap_rings(rings);
	while (rings->fd_count)
		close(rings->fds[--rings->fd_count]);
	free(rings->maps);
	free(rings->fds);
	*rings = (struct perf_rings){};
}
