// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The fields of the kernel's records, in the order that perf_event_open(2) gives. */
#include "base/util.h"
#include "perfdata/reader.h"

#define WORD sizeof(uint64_t)
#define BEFORE_TIME (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID)

/* Not popcount: without -mpopcnt that is a call, and the masks here are constants of a few bits. */
static inline size_t count_fields(uint64_t type, uint64_t fields)
{
	size_t count = 0;

	for (type &= fields; type; type &= type - 1)
		count++;
	return count;
}

/* Word @index of a sample, or, counting back from 1, of the trailer of any other record. */
static inline bool word_at(const struct record *record, size_t index, uint64_t *word)
{
	struct cursor body = record->body;

	cursor_take(&body,
		    record->header.type == PERF_RECORD_SAMPLE ? index * WORD :
								body.left - index * WORD,
		    1);
	*word = cursor_u64(&body);
	return !body.overrun;
}

/* perf makes sure that the id is in the same place for every event of a file. */
static bool find_event(const struct recording *recording, struct record *record)
{
	const uint64_t before =
		PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR;
	const uint64_t after = PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;
	bool is_sample = record->header.type == PERF_RECORD_SAMPLE;
	uint64_t type = record->event->attr.sample_type, id, number;
	size_t index;

	if (type & PERF_SAMPLE_IDENTIFIER)
		index = !is_sample;
	else if (type & PERF_SAMPLE_ID)
		index = count_fields(type, is_sample ? before : after);
	else
		return false;
	if (!word_at(record, index, &id))
		return false;
	/* What the recorder made up itself has no id, and belongs to the first event. */
	number = idmap_get(&recording->event_of_id, id);
	record->event += number ? number - 1 : 0;
	return number || !is_sample;
}

size_t sample_time_offset(const struct preamble *preamble)
{
	uint64_t type = preamble->events->attr.sample_type;

	if (preamble->event_count > 1 || !(type & PERF_SAMPLE_TIME))
		return 0;
	return sizeof(struct perf_event_header) + count_fields(type, BEFORE_TIME) * WORD;
}

bool record_locate(const struct recording *recording, struct record *record)
{
	const uint64_t after = PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
			       PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
	bool is_sample = record->header.type == PERF_RECORD_SAMPLE;
	uint64_t type;

	record->event = recording->preamble.events;
	record->time = 0;
	if (record->header.type >= RECORD_TOOL_FIRST ||
	    (!is_sample && !record->event->attr.sample_id_all))
		return true;
	if (recording->preamble.event_count > 1 && !find_event(recording, record))
		return false;
	type = record->event->attr.sample_type;
	if (!(type & PERF_SAMPLE_TIME))
		return true;
	if (!word_at(record, count_fields(type, is_sample ? BEFORE_TIME : after), &record->time))
		return false;
	if (record->time == UINT64_MAX)
		record->time = 0;
	return true;
}

static inline void skip_counts(struct cursor *body, uint64_t format)
{
	size_t each = 1 + count_fields(format, PERF_FORMAT_ID | FORMAT_LOST);
	uint64_t events = format & PERF_FORMAT_GROUP ? cursor_u64(body) : 1;

	cursor_take(body,
		    count_fields(format,
				 PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING),
		    WORD);
	cursor_take(body, events, each * WORD);
}

static inline void skip_branches(struct cursor *body, uint64_t branch_type)
{
	uint64_t count = cursor_u64(body);

	cursor_take(body, count_fields(branch_type, PERF_SAMPLE_BRANCH_HW_INDEX), WORD);
	cursor_take(body, count, (branch_type & BRANCH_COUNTERS ? 4 : 3) * WORD);
}

static inline void skip_registers(struct cursor *body, uint64_t mask)
{
	if (cursor_u64(body) != PERF_SAMPLE_REGS_ABI_NONE)
		cursor_take(body, count_fields(mask, UINT64_MAX), WORD);
}

static inline void skip_stack(struct cursor *body)
{
	if (cursor_take(body, cursor_u64(body), 1).left)
		cursor_u64(body);
}

static inline uint64_t field(struct cursor *body, uint64_t present)
{
	return present ? cursor_u64(body) : 0;
}

static inline __attribute__((always_inline)) bool parse(const struct record *record, uint64_t type,
							struct sample *sample)
{
	const struct perf_event_attr *attr = &record->event->attr;
	struct cursor body = record->body;
	uint64_t task;

	field(&body, type & PERF_SAMPLE_IDENTIFIER);
	sample->ip = field(&body, type & PERF_SAMPLE_IP);
	task = field(&body, type & PERF_SAMPLE_TID);
	sample->pid = task;
	sample->tid = task >> 32;
	field(&body, type & PERF_SAMPLE_TIME);
	sample->address = field(&body, type & PERF_SAMPLE_ADDR);
	field(&body, type & PERF_SAMPLE_ID);
	field(&body, type & PERF_SAMPLE_STREAM_ID);
	sample->cpu = type & PERF_SAMPLE_CPU ? cursor_u64(&body) : SAMPLE_NO_CPU;
	sample->period = type & PERF_SAMPLE_PERIOD ? cursor_u64(&body) : attr->sample_period;
	if (type & PERF_SAMPLE_READ)
		skip_counts(&body, attr->read_format);
	if (type & PERF_SAMPLE_CALLCHAIN)
		cursor_take(&body, cursor_u64(&body), WORD);
	sample->raw = cursor_take(&body, type & PERF_SAMPLE_RAW ? cursor_u32(&body) : 0, 1);
	if (type & PERF_SAMPLE_BRANCH_STACK)
		skip_branches(&body, attr->branch_sample_type);
	if (type & PERF_SAMPLE_REGS_USER)
		skip_registers(&body, attr->sample_regs_user);
	if (type & PERF_SAMPLE_STACK_USER)
		skip_stack(&body);
	sample->latency = field(&body, type & (PERF_SAMPLE_WEIGHT_TYPE));
	if (type & PERF_SAMPLE_WEIGHT_STRUCT)
		sample->latency &= UINT32_MAX;
	sample->data_source = field(&body, type & PERF_SAMPLE_DATA_SRC);
	field(&body, type & PERF_SAMPLE_TRANSACTION);
	if (type & PERF_SAMPLE_REGS_INTR)
		skip_registers(&body, attr->sample_regs_intr);
	sample->physical = field(&body, type & PERF_SAMPLE_PHYS_ADDR);
	field(&body, type & PERF_SAMPLE_CGROUP);
	sample->page_size = field(&body, type & PERF_SAMPLE_DATA_PAGE_SIZE);
	return !body.overrun;
}

/* Our own layout is compiled without its tests. */
bool sample_parse(const struct record *record, struct sample *sample)
{
	uint64_t type = record->event->attr.sample_type;

	return type == IBS_SAMPLE_TYPE ? parse(record, IBS_SAMPLE_TYPE, sample) :
					 parse(record, type, sample);
}
