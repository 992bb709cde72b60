// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The allocation log, from the encoder through a file to a replay. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/array.h"
#include "perfdata/alloc_codec.h"
#include "perfdata/reader.h"
#include "unit.h"

static struct writer writer;
static struct alloc_encoder encoder = { .writer = &writer };
static struct recording recording;
static struct alloc_event *events;
static size_t event_count, events_before_comm;
static int fd;

static void begin(void)
{
	static struct file_event event = {
		.attr = { .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU,
			  .sample_id_all = 1 }
	};
	static struct preamble preamble = { .events = &event, .event_count = 1 };

	preamble.settings = json_object();
	fd = memfd_create("recording", 0);
	ck_assert_int_eq(writer_begin(&writer, fd, "recording", &preamble), 0);
}

static void end_round(void)
{
	alloc_encoder_flush(&encoder);
	ck_assert_int_eq(writer_end_round(&writer), 0);
}

static int see_record(void *context UNUSED, const struct record *record UNUSED)
{
	events_before_comm = event_count;
	return 0;
}

static int see_alloc(void *context UNUSED, const struct alloc_event *event)
{
	return array_append(events, event_count, *event);
}

static void replay(void)
{
	static char path[32];

	event_count = 0;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	ck_assert_int_eq(recording_open(&recording, path), 0);
	ck_assert_int_eq(recording_replay_allocs(&recording, see_record, see_alloc, NULL), 0);
}

START_TEST(every_field_comes_back)
{
	static const uint64_t frames[] = { 0x401000, 0x7f0000001000 };
	static const struct alloc_event planted[] = {
		{ ALLOC_BLOCK, 7, 8, 300, 100, 0x7ffffffff000, BIT(40), .stack = 2 },
		{ ALLOC_FREE, 7, 8, 300, 101, .address = 0x10 },
		{ ALLOC_REMAP, 7, 8, 0, BIT(50), 0x5000, 0x2000, 2, .old_address = 0x9000 },
		{ ALLOC_NAME, 9, 9, 1, BIT(51), 0x5000, 64, .name = "rows" },
	};

	begin();
	for (size_t i = 0; i < ARRAY_SIZE(planted); i++)
		alloc_encode(&encoder, &planted[i]);
	end_round();
	alloc_write_stack(&writer, 2, frames, ARRAY_SIZE(frames));
	end_round();
	replay();
	ck_assert_uint_eq(event_count, ARRAY_SIZE(planted));
	for (size_t i = 0; i < ARRAY_SIZE(planted); i++) {
		ck_assert_mem_eq(&events[i], &planted[i], offsetof(struct alloc_event, stack));
		ck_assert_uint_eq(events[i].stack, planted[i].stack);
	}
	ck_assert_uint_eq(events[2].old_address, 0x9000);
	ck_assert_str_eq(events[3].name, "rows");
	ck_assert_uint_eq(recording.stacks[2].depth, 2);
	ck_assert_mem_eq(recording.stacks[2].frames, frames, sizeof(frames));
}

/* Three threads take turns at one address, and are drained one after another. */
static void plant_turns(uint64_t count)
{
	begin();
	for (uint32_t tid = 1; tid <= 3; tid++) {
		for (uint64_t time = tid; time <= count; time += 3)
			alloc_encode(&encoder,
				     &(struct alloc_event){ time % 2, 1, tid, tid, time * 2,
							    .address = 0x1000 });
		if (tid == 2)
			end_round();
	}
	writer_comm(&writer, &(struct record_origin){ .time = 41 }, "name");
	end_round();
}

START_TEST(threads_and_records_merge_by_time)
{
	plant_turns(30000);
	replay();
	ck_assert_uint_eq(event_count, 30000);
	ck_assert_uint_eq(events_before_comm, 20);
	for (size_t i = 0; i < event_count; i++)
		if (events[i].time != 2 * (i + 1) || events[i].tid != i % 3 + 1)
			ck_abort_msg("event %zu is out of order", i);
}

START_TEST(a_cut_loses_only_the_end)
{
	size_t most = 60;

	plant_turns(most);
	for (off_t size = lseek(fd, 0, SEEK_END); size >= (off_t)writer.header.data.offset;
	     size--) {
		ck_assert_int_eq(ftruncate(fd, size), 0);
		replay();
		ck_assert(recording.cut && !recording.damaged_at);
		ck_assert(event_count == most || event_count == most - 20);
		most = event_count;
		recording_close(&recording);
	}
	ck_assert_uint_eq(most, 0);
}

void unit_tests(TCase *tests)
{
	tcase_add_test(tests, every_field_comes_back);
	tcase_add_test(tests, threads_and_records_merge_by_time);
	tcase_add_test(tests, a_cut_loses_only_the_end);
}
