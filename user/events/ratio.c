// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What each event is naturally divided by. Events are known by meaning, not by spelling. */
#include "events/metric.h"
#include "events/spelling.h"

#define SHARE(event, base)                                   \
	{                                                    \
		event, base, 100, METRIC_PERCENT, "of " base \
	}

/* The first that applies. A rule without an event is for every other hardware event. */
static const struct rule {
	const char *event, *base;
	double scale;
	enum metric_unit unit;
	const char *label;
} rules[] = {
	{ "instructions", "cycles", 1, METRIC_PLAIN, "per cycle" },
	{ "cycles", "task-clock", 1, METRIC_PLAIN, "GHz" },
	{ "ref-cycles", "task-clock", 1, METRIC_PLAIN, "GHz" },
	SHARE("branch-misses", "branches"),
	SHARE("branches", "instructions"),
	SHARE("cache-misses", "cache-references"),
	SHARE("stalled-cycles-frontend", "cycles"),
	SHARE("stalled-cycles-backend", "cycles"),
	SHARE("L1-dcache-load-misses", "L1-dcache-loads"),
	SHARE("L1-icache-load-misses", "L1-icache-loads"),
	SHARE("LLC-load-misses", "LLC-loads"),
	SHARE("LLC-store-misses", "LLC-stores"),
	SHARE("dTLB-load-misses", "dTLB-loads"),
	SHARE("dTLB-store-misses", "dTLB-stores"),
	SHARE("iTLB-load-misses", "iTLB-loads"),
	{ "page-faults", "instructions", 1e6, METRIC_PLAIN, "per million instructions" },
	{ "cycles", NULL, 0, METRIC_PLAIN, NULL },
	{ "ref-cycles", NULL, 0, METRIC_PLAIN, NULL },
	{ "instructions", NULL, 0, METRIC_PLAIN, NULL },
	{ NULL, "instructions", 1000, METRIC_PLAIN, "per 1000 instructions" },
};

/* Whether @event is the generic event @name, in whatever modes. */
static bool is(const struct event_cpu *cpu, const struct event *event, const char *name)
{
	struct event generic = { .modes = event->modes, .core_types = event->core_types };

	if (generic_software(name, &generic.software))
		return event->kind == EVENT_SOFTWARE && event->software == generic.software;
	for_each_core_type(type, event->core_types) {
		struct core core = core_of(cpu, type);

		if (generic_hardware(&core, name, &generic.encodings[type]) != GENERIC_FOUND)
			return false;
	}
	return event_equal(event, &generic);
}

static bool comparable(const struct event *event, const struct event *base)
{
	/* The clocks run in both modes, whatever is asked of them. */
	unsigned int modes = event_is_clock(base) ? PMUBENCH_MODE_ALL : base->modes;

	return event->modes == modes && event->core_types == base->core_types;
}

bool event_ratio(const struct event_cpu *cpu, const struct event_list *list, size_t index,
		 struct event_ratio *ratio)
{
	const struct event *event = &list->events[index];

	for (const struct rule *rule = rules; rule < rules + ARRAY_SIZE(rules); rule++) {
		if (rule->event ? !is(cpu, event, rule->event) : event->kind != EVENT_HARDWARE)
			continue;
		if (!rule->base)
			break;
		for (size_t i = 0; i < list->count; i++) {
			if (!comparable(event, &list->events[i]) ||
			    !is(cpu, &list->events[i], rule->base))
				continue;
			*ratio = (struct event_ratio){ i, rule->scale, rule->unit, rule->label };
			return true;
		}
	}
	return false;
}
