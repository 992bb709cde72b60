// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The view "samples": one row for each, handed on as it comes. */
#include "views/report.h"

static const char *const keys[] = {
	"time_ns",  "pid",     "tid",	   "thread",	"cpu",	       "cpu_node", "memory_node",
	"ip",	    "address", "physical", "operation", "data_source", "latency",  "tlb",
	"function", "line",    "object",   "offset",	"site",
};

struct listing {
	struct row_sink *sink;
	struct code *code;
};

static struct field number(bool known, uint64_t value)
{
	return (struct field){ known ? FIELD_NUMBER : FIELD_UNKNOWN, .number = value };
}

static struct field address(uint64_t value)
{
	return (struct field){ value ? FIELD_ADDRESS : FIELD_UNKNOWN, .number = value };
}

static struct field text(const char *value)
{
	return (struct field){ value && *value ? FIELD_TEXT : FIELD_UNKNOWN, .text = value };
}

static int begin(void *state, const struct report *report)
{
	struct listing *listing = state;

	*listing = (struct listing){ report->options->sink, &report->stream->code };
	return listing->sink->begin(listing->sink, keys, ARRAY_SIZE(keys));
}

static int add(void *state, const struct access *access)
{
	static const char *const operations[2][2] = { { NULL, "store" }, { "load", "load+store" } };
	static const char *const outcomes[TLB_OUTCOMES] = {
		[TLB_HIT] = "hit", [TLB_L1_HIT] = "l1", [TLB_L2_HIT] = "l2", [TLB_WALK] = "walk"
	};
	const struct sample *sample = &access->sample;
	const struct object *object = access->object;
	const struct listing *listing = state;
	const struct field fields[ARRAY_SIZE(keys)] = {
		number(true, access->time),
		number(sample->pid != UINT32_MAX, sample->pid),
		number(sample->tid != UINT32_MAX, sample->tid),
		text(access->thread->name),
		number(sample->cpu != SAMPLE_NO_CPU, sample->cpu),
		number(access->cpu_node < NODE_LIMIT, access->cpu_node),
		number(access->memory_node < NODE_LIMIT, access->memory_node),
		address(sample->ip),
		address(sample->address),
		address(sample->physical),
		text(operations[access->kind.loads][access->kind.stores]),
		text(access->kind.level == LEVEL_UNKNOWN ? NULL : level_key(access->kind.level)),
		number(sample->latency, sample->latency),
		text(outcomes[access->kind.tlb]),
		text(symbol_name(location_function(access->location))),
		text(code_line(listing->code, access->location)),
		number(object, object ? object->id : 0),
		number(object && object->size, object ? access->offset : 0),
		text(object ? object->site->name : NULL),
	};

	return listing->sink->put(listing->sink, fields);
}

static int finish(void *state UNUSED, const struct report *report UNUSED,
		  struct result *result UNUSED)
{
	return 0;
}

const struct view samples_view = {
	.name = "samples",
	.resolve = RESOLVE_CODE | RESOLVE_OBJECTS,
	.state_size = sizeof(struct listing),
	.begin = begin,
	.add = add,
	.finish = finish,
};
