// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Draining the rings. perf_attach.c opens them. */
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/user.h>
#include <unistd.h>

#include "base/error.h"
#include "base/result.h"
#include "counters/perf_open.h"
#include "record/perf_rings.h"

/* The record at @position, in one piece. */
static const uint64_t *record_at(struct perf_rings *rings, const char *ring, uint64_t position)
{
	size_t start = position & (rings->ring_bytes - 1), first = rings->ring_bytes - start;
	const struct perf_event_header *header = (const void *)(ring + start);

	if (header->size <= first)
		return (const uint64_t *)header;
	memcpy(mempcpy(rings->record, header, first), ring, header->size - first);
	return rings->record;
}

static uint64_t *copy_record(struct writer *writer, const struct perf_event_header *header)
{
	return memcpy(writer_reserve(writer, header->size), header, header->size);
}

/* False: it must wait for the next round, as the side band may not yet have told of its task. */
static bool take_sample(struct perf_rings *rings, struct capture *capture, const uint64_t *sample)
{
	/* After the header, any identifier, and the IP. */
	const uint64_t *task = &sample[2 + rings->identified];
	bool kept = true;

	if (rings->per_cpu || !capture->pid || scope_is_launching(&capture->scope, task[1])) {
		if (task[1] > capture->horizon)
			return false;
		kept = scope_has(&capture->scope, task[0], task[0] >> 32, task[1]);
	}
	if (kept && rings->convert)
		kept = rings->convert(capture, sample);
	else if (kept)
		copy_record(&capture->writer, (const struct perf_event_header *)sample);
	rings->samples += kept;
	rings->filtered += !kept;
	return true;
}

static void take_other(struct perf_rings *rings, struct capture *capture, const uint64_t *record)
{
	const struct perf_event_header *header = (const void *)record;
	uint64_t *copy;

	rings->throttles += header->type == PERF_RECORD_THROTTLE;
	if (header->type == PERF_RECORD_LOST)
		rings->lost += record[2];	      /* after the header and the id */
	if (header->type == PERF_RECORD_LOST_SAMPLES) /* by PEBS */
		rings->dropped += record[1];
	if (rings->side_band && (header->type == PERF_RECORD_LOST ||
				 !scope_see(&capture->scope, header, 3 + rings->identified)))
		return;
	copy = copy_record(&capture->writer, header);
	if (rings->side_band && rings->identified)
		copy[header->size / sizeof(*copy) - 1] = 0;
}

static void drain_ring(struct perf_rings *rings, struct perf_event_mmap_page *control,
		       struct capture *capture)
{
	uint64_t head = __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE);
	uint64_t tail = control->data_tail;

	while (tail != head) {
		const uint64_t *record = record_at(rings, (const char *)control + PAGE_SIZE, tail);
		const struct perf_event_header *header = (const void *)record;

		if (header->type != PERF_RECORD_SAMPLE)
			take_other(rings, capture, record);
		else if (!take_sample(rings, capture, record))
			break;
		tail += header->size;
	}
	__atomic_store_n(&control->data_tail, tail, __ATOMIC_RELEASE);
}

void perf_rings_drain(struct perf_rings *rings, struct capture *capture)
{
	for (size_t i = 0; i < rings->map_count; i++)
		drain_ring(rings, rings->maps[i], capture);
}

void perf_rings_stop(struct perf_rings *rings, struct capture *capture)
{
	uint64_t lost = 0;

	for (size_t i = 0; i < rings->fd_count; i++) {
		uint64_t count_and_lost[2] = {};

		rings->displaced |= !read(rings->fds[i].fd, count_and_lost, sizeof(count_and_lost));
		ioctl(rings->fds[i].fd, PERF_EVENT_IOC_DISABLE, 0);
		lost += count_and_lost[1];
	}
	perf_rings_drain(rings, capture);
	/* A ring tells of a loss only with its next record, which may never come. */
	rings->lost = MAX(rings->lost, lost);
}

int perf_source_begin(struct capture *capture)
{
	capture->state = calloc(1, sizeof(struct perf_rings));
	return capture->state ? 0 : error_nomem();
}

int perf_source_open(struct capture *capture, size_t ring_bytes)
{
	struct file_event *events = capture->preamble.events;
	size_t count = capture->preamble.event_count;
	int err = perf_rings_open(capture->state, capture, events, count, ring_bytes);

	if (!perf_is_denial(err))
		return err;
	for (size_t i = 0; i < count; i++)
		events[i].attr.sample_type &= ~PERF_SAMPLE_PHYS_ADDR;
	err = perf_rings_open(capture->state, capture, events, count, ring_bytes);
	return perf_is_denial(err) ? -EACCES : err;
}

void perf_source_drain(struct capture *capture)
{
	perf_rings_drain(capture->state, capture);
}

int perf_source_stop(struct capture *capture, json_t *statistics)
{
	struct record_origin origin = { .time = monotonic_ns() };
	struct perf_rings *rings = capture->state;

	capture->horizon = UINT64_MAX;
	perf_rings_stop(rings, capture);
	/* The total, as perf writes it at the end. */
	if (rings->lost)
		writer_lost(&capture->writer, &origin, rings->lost);
	capture->samples = rings->samples;
	capture->lost = rings->lost + rings->dropped;
	if (json_object_update_new(statistics, json_pack("{s:o, s:b, s:b}", "throttles",
							 value_count(rings->throttles), "displaced",
							 rings->displaced, "missed_threads",
							 rings->missed_threads)))
		return error_nomem();
	return 0;
}

void perf_source_close(struct capture *capture)
{
	if (capture->state)
		perf_rings_close(capture->state);
	free(capture->state);
}
