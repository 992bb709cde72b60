// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What to tell someone whose event has no such name. */
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "events/spelling.h"
#include "events/table.h"

#define SUGGESTIONS 3

/* Perf's names for what is not counted here, by how they begin. */
static const struct {
	const char *prefix, *reason;
} foreign[] = {
	{ "unc_", "it is an uncore event, of another PMU" },
	{ "l3_", "it is an event of the L3 cache, which is another PMU" },
	{ "umc_", "it is an event of the memory controller, which is another PMU" },
	{ "topdown-", "it is a fraction that perf works out: use -g topdown" },
	{ "mem-loads", "it can only be sampled: see 'pmubench-ctl record'" },
	{ "mem-stores", "it can only be sampled: see 'pmubench-ctl record'" },
	{ "duration_time", "it is no event: the time is always measured" },
	{ "user_time", "it is no event: 'pmubench-ctl stat' always gives it" },
	{ "system_time", "it is no event: 'pmubench-ctl stat' always gives it" },
};

/* Nearest first. */
struct suggestions {
	const char *typed;
	size_t count;
	struct suggestion {
		char name[PMUBENCH_NAME_SIZE];
		size_t distance;
	} best[SUGGESTIONS + 1];
};

static void consider(struct suggestions *all, const char *name)
{
	struct text_guess guess = { .typed = all->typed };
	size_t length = strlen(all->typed), at = all->count;

	/* The edit distance is at least the difference in length, and costs far more to find. */
	if (3 * strlen(name) + 6 >= 2 * length && 3 * strlen(name) <= 4 * length + 6)
		text_guess_try(&guess, name);
	/* An event without its unit mask. */
	if (!strncasecmp(name, all->typed, length) && name[length] == '.')
		guess = (struct text_guess){ .best = name, .distance = 1 };
	if (!guess.best)
		return;
	for (size_t i = 0; i < all->count; i++)
		if (!strcmp(all->best[i].name, name))
			return;

	for (; at && all->best[at - 1].distance > guess.distance; at--)
		all->best[at] = all->best[at - 1];
	all->best[at].distance = guess.distance;
	snprintf(all->best[at].name, sizeof(all->best[at].name), "%s", name);
	all->count += all->count < SUGGESTIONS;
}

static int suggest(const struct event_cpu *cpu, const char *typed)
{
	struct suggestions all = { .typed = typed };
	char names[SUGGESTIONS * (PMUBENCH_NAME_SIZE + 8)];
	size_t position = 0, used = 0;
	bool has_names = false;

	for (const char *name; (name = generic_next_name(&position));)
		consider(&all, name);
	for_each_core_type(type, cpu->core_types) {
		struct core core = core_of(cpu, type);
		struct table_cursor cursor = event_table_begin(&core);

		for (struct table_event row; event_table_next(&cursor, &row); has_names = true)
			consider(&all, row.name);
	}

	for (size_t i = 0; i < all.count && all.best[i].distance <= all.best[0].distance + 1; i++)
		used += snprintf(names + used, sizeof(names) - used, "%s'%s'", i ? " or " : "",
				 all.best[i].name);
	if (used)
		return error_not_on_core("unknown name: did you mean %s?", names);
	if (!has_names)
		return error_not_on_core(
			"unknown name: this CPU (%s) has generic and raw events only, unless --event-table gives more",
			cpu_model_id(&cpu->model).text);
	return error_not_on_core(
		"unknown name: 'pmubench-ctl list' shows the events of this CPU's cores; tracepoints and other PMUs cannot be counted");
}

int explain_unknown(const struct event_cpu *cpu, const char *name)
{
	struct core core = core_of(cpu, __builtin_ctz(cpu->core_types));
	bool one_type = cpu->hybrid && cpu->core_types != EVENT_BOTH_CORE_TYPES;
	char table[32];

	if (event_table_elsewhere(name, table, sizeof(table)))
		return error_not_on_core(
			"it is an event of another CPU, such as %s, and not of %s%s%s%s", table,
			cpu_model_id(&cpu->model).text, one_type ? "/" : "",
			one_type ? event_core_type_name(core.type) : "",
			core.table ? "" : ", whose own names --event-table can give");
	for (size_t i = 0; i < ARRAY_SIZE(foreign); i++)
		if (!strncasecmp(name, foreign[i].prefix, strlen(foreign[i].prefix)))
			return error_not_on_core("%s", foreign[i].reason);
	return suggest(cpu, name);
}
