// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The data is a series of runs, each from one of the kernel's buffers and so in order of time. A
 * scan finds the runs and a heap merges them, in place. When a round ends, nothing older than the
 * end of the round before can still come, so memory holds two rounds however long the file is.
 */
#include <sys/mman.h>

#include "base/array.h"
#include "perfdata/reader.h"

/* Pages that have been replayed are given back in steps of this size. */
#define RELEASE_BYTES BIT(22)

struct run {
	struct record next;
	struct cursor rest;
};

struct replay {
	struct recording *recording;
	record_visitor *visit;
	void *context;
	struct run *heap;
	size_t run_count;
	size_t released;
};

/* A record without a time keeps its place, by taking that of the record before it. */
static inline bool take_record(const struct recording *recording, struct cursor *data,
			       struct record *record)
{
	uint64_t previous = record->time;

	cursor_copy(data, &record->header, sizeof(record->header));
	if (record->header.size < sizeof(record->header) || !record->header.type)
		return false;
	record->body = cursor_take(data, record->header.size - sizeof(record->header), 1);
	if (record->header.type == RECORD_AUXTRACE) {
		struct cursor body = record->body;

		cursor_take(data, cursor_u64(&body), 1);
	}
	if (data->overrun || !record_locate(recording, record))
		return false;
	record->time = record->time ?: previous;
	return true;
}

static bool is_before(const struct run *a, const struct run *b)
{
	return a->next.time != b->next.time ? a->next.time < b->next.time : a->rest.at < b->rest.at;
}

static void swap(struct run *a, struct run *b)
{
	struct run saved = *a;

	*a = *b;
	*b = saved;
}

static void sift_down(struct run *heap, size_t count)
{
	for (size_t parent = 0, child; (child = parent * 2 + 1) < count; parent = child) {
		child += child + 1 < count && is_before(&heap[child + 1], &heap[child]);
		if (!is_before(&heap[child], &heap[parent]))
			break;
		swap(&heap[child], &heap[parent]);
	}
}

static int add_run(struct replay *replay, const uint8_t *start, const uint8_t *end)
{
	struct run run = { .rest = { .at = start, .left = end - start } }, *heap;
	int err;

	if (!take_record(replay->recording, &run.rest, &run.next))
		return 0;
	err = array_append(replay->heap, replay->run_count, run);
	if (err)
		return err;
	heap = replay->heap;
	for (size_t i = replay->run_count - 1; i && is_before(&heap[i], &heap[(i - 1) / 2]);
	     i = (i - 1) / 2)
		swap(&heap[i], &heap[(i - 1) / 2]);
	return 0;
}

static int deliver_until(struct replay *replay, uint64_t limit)
{
	struct run *first = replay->heap;

	while (replay->run_count && first->next.time <= limit) {
		if (first->next.header.type < RECORD_TOOL_FIRST) {
			int err = replay->visit(replay->context, &first->next);

			if (err)
				return err;
		}
		if (!take_record(replay->recording, &first->rest, &first->next))
			*first = first[--replay->run_count];
		sift_down(first, replay->run_count);
	}
	return 0;
}

static void release_before(struct replay *replay, const uint8_t *position)
{
	uint8_t *bytes = replay->recording->bytes;
	size_t end = (position - bytes) / RELEASE_BYTES * RELEASE_BYTES;

	if (end > replay->released)
		madvise(bytes + replay->released, end - replay->released, MADV_DONTNEED);
	replay->released = end;
}

/* Adds the runs of one round, and raises @newest to its latest time. */
static int scan_round(struct replay *replay, struct cursor *data, uint64_t *newest)
{
	struct recording *recording = replay->recording;
	const uint8_t *start = data->at;
	struct record record = {};

	while (data->left && record.header.type != RECORD_FINISHED_ROUND) {
		const uint8_t *position = data->at;
		uint64_t previous = record.time;
		int err;

		if (!take_record(recording, data, &record)) {
			if (!recording->cut)
				recording->damaged_at = position - recording->bytes;
			data->left = 0;
			return add_run(replay, start, position);
		}
		if (record.header.type == RECORD_COMPRESSED ||
		    record.header.type == RECORD_COMPRESSED2)
			return error_input("%s is compressed: run perf record without -z",
					   recording->path);
		if (record.time < previous) {
			err = add_run(replay, start, position);
			if (err)
				return err;
			start = position;
		}
		*newest = MAX(*newest, record.time);
	}
	return add_run(replay, start, data->at);
}

int recording_replay(struct recording *recording, record_visitor *visit, void *context)
{
	struct replay replay = { .recording = recording, .visit = visit, .context = context };
	struct cursor data = recording->data;
	uint64_t newest = 0;
	int err = 0;

	while (data.left && !err) {
		const uint8_t *round = data.at;
		uint64_t settled = newest;

		err = scan_round(&replay, &data, &newest) ?: deliver_until(&replay, settled);
		release_before(&replay, round);
	}
	err = err ?: deliver_until(&replay, UINT64_MAX);
	free(replay.heap);
	return err;
}
