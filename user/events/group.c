// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The named groups. Of a group's recipes, the first whose events this CPU has is the one used. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "events/metric.h"
#include "events/spelling.h"

#define FORMULAS_MAX 5
#define ANY_CORE (INTEL | AMD)

/* clang-format off */
#define PERCENT(name, part, whole) name "%=100 * " part " / " whole
#define MPKI(name, misses) name "_mpki=1000 * " misses " / instructions"

#define CACHE_RATES(accesses, l1, l2) PERCENT("l1_miss_rate", l1, accesses), PERCENT("l2_miss_rate", l2, l1)
#define CACHE_RATES_TO_L3(accesses, l1, l2, l3) \
	CACHE_RATES(accesses, l1, l2), PERCENT("l3_miss_rate", l3, l2), MPKI("l3", l3)
#define NUMA_RATES(local, remote) \
	PERCENT("remote_dram_rate", remote, "(" local " + " remote ")"), \
	MPKI("dram", "(" local " + " remote ")")

/* The four shares of the slots, where their sum is all there is to tell how many there were. */
#define SHARES(front_end, back_end, retiring, bad, sum) \
	PERCENT("frontend_bound", front_end, sum), PERCENT("bad_speculation", bad, sum), \
	PERCENT("backend_bound", back_end, sum), PERCENT("retiring", retiring, sum)
#define SHARES_OF_SUM(front_end, back_end, retiring, bad) \
	SHARES(front_end, back_end, retiring, bad, "(" front_end " + " back_end " + " retiring " + " bad ")")
/* Where bad speculation is what the other three leave. */
#define SHARES_OF_SLOTS(front_end, back_end, retiring, slots) \
	SHARES(front_end, back_end, retiring, "(" slots " - " front_end " - " back_end " - " retiring ")", slots)

#define SKYLAKE_ISSUED "(uops_issued.any + 4 * int_misc.recovery_cycles)"
#define FRONT_END_LESS_DROPS "(idq_uops_not_delivered.core - int_misc.uop_dropping)"
#define ZEN_SHARES(slots) \
	SHARES("de_no_dispatch_per_slot.no_ops_from_frontend", "de_no_dispatch_per_slot.backend_stalls", \
	       "ex_ret_ops", "(de_src_op_disp.all - ex_ret_ops)", slots), \
	PERCENT("smt_contention", "de_no_dispatch_per_slot.smt_contention", slots)
/* Demand fills of L1, by where they came from: anywhere, beyond L2, beyond the core's L3. */
#define ZEN_FILLS(name, umask) "cpu/event=0x43,umask=" #umask ",name=" name "/,"
#define ZEN_ACCESSES "cpu/event=0x29,umask=7,name=l1_accesses/,"
#define ZEN_CACHE(l1, l2) ZEN_ACCESSES ZEN_FILLS("l1_misses", l1) ZEN_FILLS("l2_misses", l2)

static const struct recipe {
	const char *group;
	enum core_family families; /* of the first type of core */
	const char *named_events;  /* for the formulas, which bring the other events with them */
	const char *formulas[FORMULAS_MAX];
} recipes[] = {
	{ "ipc", ANY_CORE, NULL, { "ipc=instructions / cycles" } },

	{ "branch", ANY_CORE, NULL,
	  { PERCENT("branch_miss_rate", "branch-misses", "branches"), MPKI("branch", "branch-misses") } },

	{ "cache", INTEL, NULL,
	  { CACHE_RATES_TO_L3("mem_inst_retired.all_loads", "mem_load_retired.l1_miss",
			      "mem_load_retired.l2_miss", "mem_load_retired.l3_miss") } },
	{ "cache", HASWELL | BROADWELL, NULL,
	  { CACHE_RATES_TO_L3("mem_uops_retired.all_loads", "mem_load_uops_retired.l1_miss",
			      "mem_load_uops_retired.l2_miss", "mem_load_uops_retired.l3_miss") } },
	{ "cache", INTEL, NULL,
	  { PERCENT("llc_miss_rate", "cache-misses", "cache-references"), MPKI("llc", "cache-misses") } },
	{ "cache", ZEN1 | ZEN2, ZEN_CACHE(0x5b, 0x5a),
	  { CACHE_RATES("l1_accesses", "l1_misses", "l2_misses"), MPKI("l2", "l2_misses") } },
	{ "cache", ZEN3, ZEN_CACHE(0x5f, 0x5e) ZEN_FILLS("l3_misses", 0x5c),
	  { CACHE_RATES_TO_L3("l1_accesses", "l1_misses", "l2_misses", "l3_misses") } },
	{ "cache", ZEN4 | ZEN5, ZEN_CACHE(0xdf, 0xde) ZEN_FILLS("l3_misses", 0xdc),
	  { CACHE_RATES_TO_L3("l1_accesses", "l1_misses", "l2_misses", "l3_misses") } },

	{ "tlb", INTEL, NULL,
	  { MPKI("dtlb", "(dtlb_load_misses.walk_completed + dtlb_store_misses.walk_completed)"),
	    MPKI("itlb", "itlb_misses.walk_completed") } },
	{ "tlb", INTEL, NULL,
	  { MPKI("dtlb", "(dTLB-load-misses + dTLB-store-misses)"), MPKI("itlb", "iTLB-load-misses") } },
	{ "tlb", ZEN, NULL, { MPKI("dtlb", "dTLB-load-misses"), MPKI("itlb", "iTLB-load-misses") } },

	{ "numa", INTEL, NULL,
	  { NUMA_RATES("mem_load_l3_miss_retired.local_dram", "mem_load_l3_miss_retired.remote_dram") } },
	{ "numa", INTEL, NULL,
	  { NUMA_RATES("mem_load_uops_l3_miss_retired.local_dram",
		       "mem_load_uops_l3_miss_retired.remote_dram") } },
	{ "numa", ZEN & ~LATER_ZEN, ZEN_FILLS("local_dram", 0x08) ZEN_FILLS("remote_dram", 0x40),
	  { NUMA_RATES("local_dram", "remote_dram") } },

	{ "topdown", TO_SKYLAKE, NULL,
	  { SHARES("idq_uops_not_delivered.core",
		   "(4 * cycles - idq_uops_not_delivered.core - " SKYLAKE_ISSUED ")",
		   "uops_retired.retire_slots", "(" SKYLAKE_ISSUED " - uops_retired.retire_slots)",
		   "(4 * cycles)") } },
	{ "topdown", ICE_LAKE, NULL,
	  { SHARES_OF_SLOTS(FRONT_END_LESS_DROPS, "(topdown.backend_bound_slots + 5 * int_misc.clears_count)",
			    "uops_retired.slots", "topdown.slots_p") } },
	{ "topdown", GOLDEN_COVE | OTHER_INTEL, NULL,
	  { SHARES_OF_SLOTS(FRONT_END_LESS_DROPS, "topdown.backend_bound_slots", "uops_retired.slots",
			    "topdown.slots_p") } },
	{ "topdown", GOLDEN_COVE,
	  "cpu/idq_bubbles.core/|cpu/topdown_fe_bound.all,name=frontend_slots/,"
	  "cpu/topdown.backend_bound_slots/|cpu/topdown_be_bound.all,name=backend_slots/,"
	  "cpu/uops_retired.slots/|cpu/topdown_retiring.all,name=retiring_slots/,"
	  "cpu/topdown.bad_spec_slots/|cpu/topdown_bad_speculation.all,name=bad_slots/",
	  { SHARES_OF_SUM("frontend_slots", "backend_slots", "retiring_slots", "bad_slots") } },
	{ "topdown", LION_COVE | OTHER_INTEL, NULL,
	  { SHARES_OF_SLOTS("idq_bubbles.core", "topdown.backend_bound_slots", "uops_retired.slots",
			    "topdown.slots_p") } },
	{ "topdown", FROM_TREMONT | OTHER_INTEL, NULL,
	  { SHARES_OF_SUM("topdown_fe_bound.all", "topdown_be_bound.all", "topdown_retiring.all",
			  "topdown_bad_speculation.all") } },
	{ "topdown", ZEN4, NULL, { ZEN_SHARES("(6 * cycles)") } },
	{ "topdown", ZEN5, NULL, { ZEN_SHARES("(8 * cycles)") } },
};
/* clang-format on */

/* A group is worked out apart, so that none of the user's names can stand in for its events. */
struct group {
	struct event_list events;
	struct metric_list metrics;
};

static bool follow_recipe(const struct event_cpu *cpu, const struct recipe *recipe, bool everywhere,
			  struct group *group)
{
	int err = 0;

	if (!(recipe->families & core_of(cpu, __builtin_ctz(cpu->core_types)).family))
		return false;
	group->events.count = group->metrics.count = 0;
	if (recipe->named_events)
		err = events_parse(cpu, recipe->named_events, &group->events);
	for (size_t i = 0; !err && i < FORMULAS_MAX && recipe->formulas[i]; i++)
		err = metrics_parse(cpu, recipe->formulas[i], &group->events, &group->metrics);
	for (size_t i = 0; !err && i < group->events.count; i++)
		if (everywhere && group->events.events[i].absent_types)
			return false;
	return !err;
}

/* On a hybrid, a recipe for one type of core is the last resort. */
static int choose(const struct event_cpu *cpu, const char *name, struct group *group)
{
	struct text_guess guess = { .typed = name };
	struct event_cpu hurried = *cpu;

	hurried.hurried = true;
	for (size_t i = 0; i < 2 * ARRAY_SIZE(recipes); i++) {
		const struct recipe *recipe = &recipes[i % ARRAY_SIZE(recipes)];

		text_guess_try(&guess, recipe->group);
		if (!strcasecmp(name, recipe->group) &&
		    follow_recipe(&hurried, recipe, i < ARRAY_SIZE(recipes), group))
			return 0;
	}
	if (guess.best && !guess.distance)
		return error_input("this CPU (%s) lacks the events for it",
				   cpu_model_id(&cpu->model).text);
	if (guess.best)
		return error_input("unknown name: did you mean '%s'?", guess.best);
	return error_input("unknown name: the groups are " GROUP_NAMES);
}

static void add_suffix(char *name, size_t size, unsigned int modes)
{
	size_t length = strlen(name);

	if (modes)
		snprintf(name + length, size - length, ":%s", event_mode_name(modes));
}

static int merge_group(struct group *group, unsigned int modes, struct event_list *events,
		       struct metric_list *metrics)
{
	unsigned int indices[EVENT_LIST_MAX];
	int err = 0;

	for (size_t i = 0; i < group->events.count; i++) {
		struct event *event = &group->events.events[i];
		int index;

		event->modes = modes ?: PMUBENCH_MODE_ALL;
		event->modes_stated = modes;
		add_suffix(event->name, sizeof(event->name), modes);
		index = events_merge(events, event);
		if (index < 0)
			return index;
		indices[i] = index;
	}
	for (size_t i = 0; !err && i < group->metrics.count; i++) {
		struct metric *metric = &group->metrics.metrics[i];

		add_suffix(metric->name, sizeof(metric->name), modes);
		metric_renumber(metric, indices);
		err = metrics_append(metrics, metric);
	}
	return err;
}

static int add_group(const struct event_cpu *cpu, char *name, struct event_list *events,
		     struct metric_list *metrics)
{
	struct group *group = malloc(sizeof(*group));
	char *modifiers = name;
	unsigned int modes = 0;
	int err;

	if (!group)
		return error_nomem();
	strsep(&modifiers, ":");
	err = modifiers ? spell_modes(modifiers, &modes) : 0;
	err = err ?: choose(cpu, name, group) ?: merge_group(group, modes, events, metrics);
	free(group);
	return err ? error_input("group '%.40s': %s", name, error_message()) : 0;
}

int groups_parse(const struct event_cpu *cpu, const char *names, struct event_list *events,
		 struct metric_list *metrics)
{
	char *copy = strdup(names), *rest, *name;
	int err;

	if (!copy)
		return error_nomem();
	name = strtok_r(copy, "," BLANKS, &rest);
	err = name ? 0 : error_input("no group is named: the groups are " GROUP_NAMES);
	for (; !err && name; name = strtok_r(NULL, "," BLANKS, &rest))
		err = add_group(cpu, name, events, metrics);
	free(copy);
	return err;
}

/* Adds the group's metrics for each mode in which @events has all that it needs. */
static void recognize(const struct group *group, const struct event_list *events,
		      struct group *trial, struct metric_list *metrics)
{
	static const unsigned int modes[] = { 0, PMUBENCH_MODE_USER, PMUBENCH_MODE_KERNEL };

	for (size_t i = 0; i < ARRAY_SIZE(modes); i++) {
		struct event_list grown = *events;
		size_t before = metrics->count;

		*trial = *group;
		if (merge_group(trial, modes[i], &grown, metrics) || grown.count > events->count)
			metrics->count = before;
	}
}

int groups_recognize(const struct event_cpu *cpu, const struct event_list *events,
		     struct metric_list *metrics)
{
	struct group *groups = calloc(2, sizeof(*groups));

	if (!groups)
		return error_nomem();
	for (size_t i = 0; i < ARRAY_SIZE(recipes); i++)
		if ((!i || strcmp(recipes[i].group, recipes[i - 1].group)) &&
		    !choose(cpu, recipes[i].group, &groups[0]))
			recognize(&groups[0], events, &groups[1], metrics);
	free(groups);
	return 0;
}
