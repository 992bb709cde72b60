// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The data is a series of runs, each from one of the kernel's buffers and so in order of time. A
 * scan finds the runs and a heap merges them, in place. When a round ends, nothing older than the
 * end of the round before can still come, so memory holds two rounds however long the file is.
 */
#include <sys/mman.h>

#include "base/array.h"
#include "perfdata/alloc_codec.h"
#include "perfdata/reader.h"

/* Pages that have been replayed are given back in steps of this size. */
#define RELEASE_BYTES BIT(22)
#define PREFETCH_BYTES 2048

struct run {
	struct record next;
	struct cursor rest;
	struct alloc_event *alloc; /* of a batch of the allocation log; @next has only its time */
};

/* Of the heap. */
struct entry {
	uint64_t time;
	struct run *run;
};

struct replay {
	struct recording *recording;
	record_visitor *visit;
	alloc_visitor *visit_alloc;
	void *context;
	struct entry *heap;
	size_t run_count;
	size_t released;
};

/* A record without a time keeps its place, by taking that of the record before it. */
static bool take_any_record(const struct recording *recording, struct cursor *data,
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

/* Nearly every record is a sample, and most files have its time in one place. */
static inline __attribute__((always_inline)) bool
take_record(const struct recording *recording, struct cursor *data, struct record *record)
{
	size_t least = recording->sample_time_at + sizeof(uint64_t);
	struct perf_event_header header;
	uint64_t time;

	/* Each header tells where the next is, and the CPU's own prefetcher stops at every page. */
	__builtin_prefetch(data->at + PREFETCH_BYTES);
	__builtin_prefetch(data->at + PREFETCH_BYTES + 64);
	__builtin_prefetch(data->at + PREFETCH_BYTES + 128);
	if (!recording->sample_time_at || data->left < least)
		return take_any_record(recording, data, record);
	memcpy(&header, data->at, sizeof(header));
	memcpy(&time, data->at + recording->sample_time_at, sizeof(time));
	if (header.type != PERF_RECORD_SAMPLE || header.size < least || header.size > data->left ||
	    !time || time == UINT64_MAX)
		return take_any_record(recording, data, record);
	*record = (struct record){ header,
				   { .at = data->at + sizeof(header),
				     .left = header.size - sizeof(header) },
				   recording->preamble.events,
				   time };
	data->at += header.size;
	data->left -= header.size;
	return true;
}

static bool is_before(struct entry a, struct entry b)
{
	if (__builtin_expect(a.time == b.time, false))
		return a.run->rest.at < b.run->rest.at;
	return a.time < b.time;
}

/* Puts @sinking in place of the heap's first. */
static void sift_down(struct entry *heap, size_t count, struct entry sinking)
{
	size_t parent = 0;

	for (size_t child; (child = parent * 2 + 1) < count; parent = child) {
		if (child + 1 < count)
			child += is_before(heap[child + 1], heap[child]);
		if (!is_before(heap[child], sinking))
			break;
		heap[parent] = heap[child];
	}
	heap[parent] = sinking;
}

static void free_run(struct run *run)
{
	free(run->alloc);
	free(run);
}

static int push_run(struct replay *replay, struct run run)
{
	struct entry entry = { run.next.time, malloc(sizeof(run)) };
	size_t i = replay->run_count;

	if (!entry.run || array_append(replay->heap, replay->run_count, entry)) {
		free(run.alloc);
		free(entry.run);
		return error_nomem();
	}
	*entry.run = run;
	for (; i && is_before(entry, replay->heap[(i - 1) / 2]); i = (i - 1) / 2)
		replay->heap[i] = replay->heap[(i - 1) / 2];
	replay->heap[i] = entry;
	return 0;
}

static int add_run(struct replay *replay, const uint8_t *start, const uint8_t *end)
{
	struct run run = { .rest = { .at = start, .left = end - start } };

	return take_record(replay->recording, &run.rest, &run.next) ? push_run(replay, run) : 0;
}

static bool take_alloc(struct recording *recording, struct run *run)
{
	size_t position = run->rest.at - recording->bytes;

	if (!run->rest.left)
		return false;
	if (!alloc_decode(&run->rest, run->alloc)) {
		recording->damaged_at = recording->damaged_at ?: position;
		return false;
	}
	run->next.time = run->alloc->time;
	return true;
}

static int add_batch(struct replay *replay, struct cursor body, uint64_t *newest)
{
	struct run run = { .alloc = malloc(sizeof(*run.alloc)) };
	struct alloc_batch_body batch;

	if (!run.alloc)
		return error_nomem();
	cursor_copy(&body, &batch, sizeof(batch));
	run.rest = cursor_take(&body, batch.size, 1);
	*run.alloc = (struct alloc_event){ .pid = batch.pid,
					   .tid = batch.tid,
					   .time = batch.first_time };
	*newest = MAX(*newest, batch.last_time);
	if (take_alloc(replay->recording, &run))
		return push_run(replay, run);
	free(run.alloc);
	return 0;
}

static int add_stack(struct recording *recording, struct cursor body)
{
	struct alloc_stack_body head;
	struct alloc_stack *stack;
	struct cursor frames;

	cursor_copy(&body, &head, sizeof(head));
	frames = cursor_take(&body, head.depth, sizeof(*stack->frames));
	/* Each id takes some bytes of the file, which bounds the table. */
	if (!frames.left || head.depth > ALLOC_MAX_FRAMES || head.id > recording->size / 4)
		return 0;
	while (recording->stack_count <= head.id)
		if (array_append(recording->stacks, recording->stack_count, (struct alloc_stack){}))
			return -ENOMEM;
	stack = &recording->stacks[head.id];
	if (stack->depth)
		return 0;
	stack->frames = malloc(frames.left);
	if (!stack->frames)
		return error_nomem();
	memcpy(stack->frames, frames.at, frames.left);
	stack->depth = head.depth;
	return 0;
}

static int scan_allocs(struct replay *replay, struct cursor body, uint64_t *newest)
{
	if (body.left < PERFDATA_MAGIC_SIZE)
		return 0;
	if (!memcmp(body.at, ALLOC_EVENTS_MAGIC, PERFDATA_MAGIC_SIZE))
		return add_batch(replay, body, newest);
	if (!memcmp(body.at, ALLOC_STACK_MAGIC, PERFDATA_MAGIC_SIZE))
		return add_stack(replay->recording, body);
	return 0;
}

static int deliver(struct replay *replay, struct run *run)
{
	const struct recording *recording = replay->recording;
	struct alloc_event *alloc = run->alloc;

	if (!alloc || !replay->visit_alloc)
		return run->next.header.type < RECORD_TOOL_FIRST ?
			       replay->visit(replay->context, &run->next) :
			       0;
	/* A cut can come between a stack's first use and its frames. */
	if (alloc->stack >= recording->stack_count || !recording->stacks[alloc->stack].depth)
		alloc->stack = 0;
	return replay->visit_alloc(replay->context, alloc);
}

static int deliver_until(struct replay *replay, uint64_t limit)
{
	struct entry *heap = replay->heap;

	while (replay->run_count && heap->time <= limit) {
		struct run *run = heap->run;
		int err = deliver(replay, run);

		if (err)
			return err;
		if (run->alloc ? take_alloc(replay->recording, run) :
				 take_record(replay->recording, &run->rest, &run->next)) {
			sift_down(heap, replay->run_count, (struct entry){ run->next.time, run });
		} else {
			replay->run_count--;
			sift_down(heap, replay->run_count, heap[replay->run_count]);
			free_run(run);
		}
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
		if (record.header.type == RECORD_IGNORED && replay->visit_alloc) {
			err = scan_allocs(replay, record.body, newest);
			if (err)
				return err;
		}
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

int recording_replay_allocs(struct recording *recording, record_visitor *visit,
			    alloc_visitor *visit_alloc, void *context)
{
	struct replay replay = { recording, visit, visit_alloc, .context = context };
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
	while (replay.run_count)
		free_run(replay.heap[--replay.run_count].run);
	free(replay.heap);
	return err;
}

int recording_replay(struct recording *recording, record_visitor *visit, void *context)
{
	return recording_replay_allocs(recording, visit, NULL, context);
}
