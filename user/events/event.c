// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What can be asked of an event, and the forms in which the kernel takes one. */
#include <string.h>

#include "base/error.h"
#include "base/sysfile.h"
#include "events/core.h"

const char *event_mode_name(unsigned int modes)
{
	if (modes == PMUBENCH_MODE_ALL)
		return "uk";
	return modes == PMUBENCH_MODE_USER ? "u" : "k";
}

bool event_is_clock(const struct event *event)
{
	return event->kind == EVENT_SOFTWARE && (event->software == PERF_COUNT_SW_TASK_CLOCK ||
						 event->software == PERF_COUNT_SW_CPU_CLOCK);
}

bool event_is_kernel_only(const struct event *event)
{
	return event->kind == EVENT_SOFTWARE &&
	       (event->software == PERF_COUNT_SW_CONTEXT_SWITCHES ||
		event->software == PERF_COUNT_SW_CPU_MIGRATIONS ||
		event->software == PERF_COUNT_SW_CGROUP_SWITCHES);
}

bool event_equal(const struct event *a, const struct event *b)
{
	if (a->kind != b->kind || a->modes != b->modes || a->core_types != b->core_types)
		return false;
	if (a->kind == EVENT_SOFTWARE)
		return a->software == b->software;
	for_each_core_type(type, a->core_types) {
		const struct event_encoding *x = &a->encodings[type], *y = &b->encodings[type];

		if ((x->config != y->config &&
		     (!x->other_config || x->other_config != y->config)) ||
		    x->extra_value != y->extra_value)
			return false;
	}
	return true;
}

void event_default_to_user(struct event *event)
{
	size_t length = strnlen(event->name, sizeof(event->name) - sizeof(":u"));

	event->modes = PMUBENCH_MODE_USER;
	event->modes_stated = true;
	memcpy(event->name + length, ":u", sizeof(":u"));
}

struct pmubench_event event_to_module(const struct event *event)
{
	struct pmubench_event result = { .counter = event->counter, .modes = event->modes };

	memcpy(result.name, event->name, sizeof(result.name));
	for (unsigned int type = 0; type < EVENT_CORE_TYPES; type++) {
		const struct event_encoding *from = &event->encodings[type];
		struct pmubench_encoding *to = &result.encodings[type];

		if (!(event->core_types & BIT(type)))
			to->flags = PMUBENCH_ABSENT;
		else if (event->counter < PMUBENCH_FIXED)
			*to = (struct pmubench_encoding){ from->config, from->extra_value,
							  from->extra_msr,
							  from->paired ? PMUBENCH_PAIRED : 0 };
	}
	return result;
}

struct event event_from_module(const struct pmubench_event *event, unsigned int core_types)
{
	struct event result = { .modes = event->modes,
				.modes_stated = true,
				.counter = event->counter };
	bool fixed = event->counter >= PMUBENCH_FIXED;

	memcpy(result.name, event->name, sizeof(result.name) - 1);
	for_each_core_type(type, core_types) {
		const struct pmubench_encoding *from = &event->encodings[type];
		uint64_t config = fixed ? event_config_of_fixed(event->counter) : from->config;

		if (from->flags & PMUBENCH_ABSENT)
			continue;
		result.core_types |= BIT(type);
		result.encodings[type] = (struct event_encoding){
			.config = config,
			.allowed = BIT(event->counter) |
				   (config & SELECT_CODE ? EVENT_GENERAL_COUNTERS : 0),
			.extra_value = from->extra_value,
			.extra_msr = from->extra_msr,
			.paired = from->flags & PMUBENCH_PAIRED,
		};
	}
	result.absent_types = core_types & ~result.core_types;
	return result;
}

static int perf_type(const struct event_cpu *cpu, unsigned int core_type, __u32 *type)
{
	long number = PERF_TYPE_RAW;
	int err = 0;

	if (cpu->hybrid)
		err = sysfile_read_long(core_type ? "/sys/bus/event_source/devices/cpu_atom/type" :
						    "/sys/bus/event_source/devices/cpu_core/type",
					&number);
	*type = number;
	return err;
}

int event_to_perf(const struct event_cpu *cpu, const struct event *event, unsigned int core_type,
		  struct perf_event_attr *attr)
{
	*attr = (struct perf_event_attr){
		.size = sizeof(*attr),
		.exclude_user = !(event->modes & PMUBENCH_MODE_USER),
		.exclude_kernel = !(event->modes & PMUBENCH_MODE_KERNEL),
		.exclude_hv = event->modes != PMUBENCH_MODE_ALL,
	};
	if (event->kind == EVENT_SOFTWARE) {
		attr->type = PERF_TYPE_SOFTWARE;
		attr->config = event->software;
		return 0;
	}
	if (!(event->core_types & BIT(core_type)))
		return error_set(ENOENT, "this type of core does not count '%s'", event->name);
	attr->config = event->encodings[core_type].config;
	attr->config1 = event->encodings[core_type].extra_value;
	return perf_type(cpu, core_type, &attr->type);
}
