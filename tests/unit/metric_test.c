// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <math.h>

#include "base/error.h"
#include "events/metric.h"
#include "unit.h"

#define GENOA "AuthenticAMD-25-11-1"

static struct event_cpu cpu;
static struct event_list events;
static struct metric_list metrics;

static void begin(const char *model, const char *text)
{
	ck_assert_int_eq(event_cpu_parse(model, &cpu), 0);
	events.count = metrics.count = 0;
	ck_assert_msg(!text || !events_parse(&cpu, text, &events), "%s", error_message());
}

static const struct {
	const char *text;
	double value;
	uint64_t events;
} formulas[] = {
	{ "x=instructions/cycles", 2, 0x3 },
	{ " x = 1 + 2 * 3 - 8 / 4 / 2 ", 6, 0 },
	{ "x=-(1 - 3) * -2e1", -40, 0 },
	{ "x=branches-branch-misses-1", 29, 0xc },
	{ "x=MINE + {cpu/event=0x76/} + r00c0", 307, 0x13 },
	{ "x=cycles / duration_time", 200, 0x1 },
	{ "x=1 / (1 / (cycles - cycles))", NAN, 0x1 },
	{ "x=0 * cycles:u", NAN, 0x20 },
};

START_TEST(a_formula_is_worked_out)
{
	const double counts[] = { 100, 200, 40, 10, 7, NAN };
	double value;

	begin(GENOA, "cycles,instructions,branches,branch-misses,cpu/event=1,name=mine/");
	ck_assert_msg(!metrics_parse(&cpu, formulas[_i].text, &events, &metrics), "%s",
		      error_message());
	ck_assert_str_eq(metrics.metrics[0].name, "x");
	ck_assert_uint_eq(metrics.metrics[0].events, formulas[_i].events);
	value = metric_value(metrics.metrics, counts, 0.5);
	ck_assert_msg(isnan(formulas[_i].value) ? isnan(value) : value == formulas[_i].value, "%g",
		      value);
}
END_TEST

static const char *const mistakes[][2] = {
	{ "cycles", "NAME=EXPR" },
	{ "=cycles", "NAME=EXPR" },
	{ "x=", "missing at its end" },
	{ "x=cycles +", "missing at its end" },
	{ "x=(cycles", "has no ')'" },
	{ "x=cycles)", "has no '('" },
	{ "x=2 cycles", "expected + - * or /" },
	{ "x=1e999", "expected an event or a number" },
	{ "x=cache-mises", "did you mean 'cache-misses'" },
	{ "x=cycles-instrctions", "did you mean 'instructions'" },
	{ "x=1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1", "more than 64" },
};

START_TEST(a_bad_formula_is_refused)
{
	begin(GENOA, NULL);
	ck_assert_int_lt(metrics_parse(&cpu, mistakes[_i][0], &events, &metrics), 0);
	assert_contains(error_message(), mistakes[_i][1]);
}
END_TEST

START_TEST(groups_share_events_by_meaning_not_by_name)
{
	const double counts[] = { 1, 300, 100, 50, 5 };

	begin(GENOA, "cpu/event=1,name=cycles/,r00c0");
	ck_assert_int_eq(groups_parse(&cpu, "IPC, branch,ipc", &events, &metrics), 0);
	ck_assert_uint_eq(events.count, 5);
	ck_assert_uint_eq(metrics.count, 3);
	ck_assert_double_eq(metric_value(&metrics.metrics[0], counts, 0), 3);
	ck_assert_int_eq(metrics.metrics[1].unit, METRIC_PERCENT);

	ck_assert_int_lt(groups_parse(&cpu, "cach", &events, &metrics), 0);
	assert_contains(error_message(), "did you mean 'cache'");
	begin("AuthenticAMD-25-1-1", NULL);
	ck_assert_int_lt(groups_parse(&cpu, "topdown", &events, &metrics), 0);
	assert_contains(error_message(), "lacks the events");
}
END_TEST

/* For the recipes that the emulated machine does not run. Counts are in the order of the events. */
static const struct {
	const char *cpu, *group;
	double counts[6], values[5];
} answers[] = {
	/* front end, drops, slots, back end, clears, retired */
	{ "GenuineIntel-6-6A", "topdown", { 220, 20, 1000, 350, 10, 300 }, { 20, 10, 40, 30 } },
	/* front end, slots, back end, retired */
	{ "GenuineIntel-6-BD", "topdown", { 200, 1000, 400, 300 }, { 20, 10, 40, 30 } },
	/* front end, back end, retiring, bad */
	{ "GenuineIntel-6-AF", "topdown", { 200, 400, 300, 100 }, { 20, 10, 40, 30 } },
	/* front end, cycles, dispatched, retired, back end, sibling */
	{ "AuthenticAMD-26-2", "topdown", { 160, 100, 320, 240, 280, 40 }, { 20, 10, 35, 30, 5 } },
	/* L1 misses, loads, L2 misses, L3 misses, instructions */
	{ "GenuineIntel-6-3F", "cache", { 100, 1000, 20, 1, 4000 }, { 10, 20, 5, 0.25 } },
	/* accesses, L1 misses, L2 misses, then L3 misses or instructions */
	{ "AuthenticAMD-23-31", "cache", { 1000, 100, 20, 4000 }, { 10, 20, 5 } },
	{ "AuthenticAMD-25-1", "cache", { 1000, 100, 20, 1, 4000 }, { 10, 20, 5, 0.25 } },
	/* remote, local, instructions */
	{ "GenuineIntel-6-4F", "numa", { 10, 30, 4000 }, { 25, 10 } },
};

START_TEST(a_group_fits_and_gives_known_answers)
{
	begin(answers[_i].cpu, NULL);
	ck_assert_int_eq(groups_parse(&cpu, answers[_i].group, &events, &metrics), 0);
	ck_assert_int_eq(events_assign(&events, event_cpu_counters(&cpu), NULL, 0), 0);
	for (size_t i = 0; i < ARRAY_SIZE(answers->values); i++)
		ck_assert_double_eq_tol(i < metrics.count ? metric_value(&metrics.metrics[i],
									 answers[_i].counts, 0) :
							    0,
					answers[_i].values[i], 1e-9);
}
END_TEST

START_TEST(a_ratio_needs_its_base_in_the_same_modes)
{
	struct event_ratio ratio;

	begin(GENOA,
	      "ex_ret_brn_misp,branches:u,r00c2,instructions,cycles,task-clock,cache-misses");
	ck_assert(event_ratio(&cpu, &events, 0, &ratio));
	ck_assert(ratio.base == 2 && ratio.unit == METRIC_PERCENT);
	ck_assert(!event_ratio(&cpu, &events, 1, &ratio));
	ck_assert(event_ratio(&cpu, &events, 3, &ratio));
	ck_assert_uint_eq(ratio.base, 4);
	ck_assert(event_ratio(&cpu, &events, 4, &ratio));
	ck_assert_str_eq(ratio.label, "GHz");
	ck_assert(!event_ratio(&cpu, &events, 5, &ratio));
	ck_assert(event_ratio(&cpu, &events, 6, &ratio));
	ck_assert(ratio.base == 3 && ratio.scale == 1000);
}
END_TEST

void unit_tests(TCase *tests)
{
	tcase_add_loop_test(tests, a_formula_is_worked_out, 0, ARRAY_SIZE(formulas));
	tcase_add_loop_test(tests, a_bad_formula_is_refused, 0, ARRAY_SIZE(mistakes));
	tcase_add_test(tests, groups_share_events_by_meaning_not_by_name);
	tcase_add_loop_test(tests, a_group_fits_and_gives_known_answers, 0, ARRAY_SIZE(answers));
	tcase_add_test(tests, a_ratio_needs_its_base_in_the_same_modes);
}
