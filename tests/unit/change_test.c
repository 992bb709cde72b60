// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>

#include "base/util.h"
#include "stats/change.h"
#include "stats/random.h"
#include "stats/summary.h"
#include "unit.h"

#define COMPARISONS 5000
#define ROWS 10
#define MOST_RUNS 30

#define SAMPLE(values) ((struct stats_sample){ values, ARRAY_SIZE(values), 0 })

/* Hours of sleep gained with two drugs: Student, "The probable error of a mean" (1908). */
static const double first_drug[] = { 0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0 };
static const double second_drug[] = { 1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4 };

/* The paired t statistic of the first drug against the second, changed by @percent. */
static double t_against(double percent)
{
	double differences[ARRAY_SIZE(first_drug)];
	struct stats_summary summary;

	for (size_t i = 0; i < ARRAY_SIZE(differences); i++)
		differences[i] = first_drug[i] - (1 + percent / 100) * second_drug[i];
	summary = stats_summarise(differences, ARRAY_SIZE(differences));
	return summary.mean / summary.stddev * sqrt((double)summary.count);
}

START_TEST(students_example_and_the_bounds_of_its_ratio)
{
	struct stats_family family = { .size = 1 };
	struct stats_change change =
		stats_change_paired(&family, SAMPLE(second_drug), SAMPLE(first_drug));

	ck_assert_double_eq_tol(t_against(0), -4.0621, 1e-4);
	ck_assert_double_eq_tol(change.percent, 100 * (0.75 / 2.33 - 1), 1e-9);
	ck_assert_double_eq_tol(t_against(change.high), -2.2622, 1e-4);
	ck_assert(stats_is_significant(change));

	/* Without the pairing, Welch's test finds nothing: p = 0.079. */
	change = stats_change_unpaired(&family, SAMPLE(second_drug), SAMPLE(first_drug));
	ck_assert(!stats_is_significant(change));
}
END_TEST

/* NIST's Statistical Reference Dataset NumAcc4, and section 7.2.6.2 of its Handbook. */
START_TEST(summaries_match_nist)
{
	double wafers[] = { 95.1772, 95.1567, 95.1937, 95.1959, 95.1442, 95.0610,
			    95.1591, 95.1195, 95.1065, 95.0925, 95.1990, 95.1682 };
	double values[1001] = { 10000000.2 };
	struct stats_summary summary;

	for (size_t i = 1; i < ARRAY_SIZE(values); i++)
		values[i] = i % 2 ? 10000000.1 : 10000000.3;
	summary = stats_summarise(values, ARRAY_SIZE(values));
	ck_assert_double_eq_tol(summary.mean, 10000000.2, 1e-8);
	ck_assert_double_eq_tol(summary.stddev, 0.1, 1e-8);

	stats_sort(wafers, ARRAY_SIZE(wafers));
	ck_assert_double_eq_tol(stats_quantile(wafers, ARRAY_SIZE(wafers), 0.9), 95.1957, 5e-5);
}
END_TEST

START_TEST(far_tails_of_t_agree_with_the_printed_tables)
{
	ck_assert_double_eq_tol(stats_t(1, 0.001), 636.619, 1e-2);
	ck_assert_double_eq_tol(stats_t(10, 0.001), 4.587, 1e-3);
	ck_assert_double_eq_tol(stats_t(29, 0.005), 3.038, 1e-3);
	ck_assert_double_eq_tol(stats_t(1e6, 0.0001), 3.891, 1e-3);
}
END_TEST

START_TEST(zeros_gaps_and_exact_counts)
{
	static const double none[] = { 0, 0, 0, 0 }, some[] = { 7, 8, 7, NAN };
	static const double before[] = { 4e12, 4e12, 4e12 },
			    after[] = { 4.08e12, 4.08e12, 4.08e12 };
	struct stats_family family = { .size = 1 };
	struct stats_change change = stats_change_paired(&family, SAMPLE(none), SAMPLE(none));

	ck_assert(!change.percent && !change.low && !change.high);
	change = stats_change_paired(&family, SAMPLE(none), SAMPLE(some));
	ck_assert(isinf(change.percent) && change.low > 100);
	change = stats_change_paired(&family, SAMPLE(some), SAMPLE(none));
	ck_assert(change.percent == -100 && change.high < -99);
	change = stats_change_paired(&family, SAMPLE(before), SAMPLE(after));
	ck_assert_double_eq_tol(change.low, 2, 1e-6);
	ck_assert_double_eq_tol(change.high, 2, 1e-6);
}
END_TEST

START_TEST(a_few_values_prove_little)
{
	static const double fifty[] = { 50, 50 }, fifty_one[] = { 51, 51 };
	struct stats_sample before = { fifty, 2, 1 }, after = { fifty_one, 2, 1 };
	struct stats_family family = { .size = 1 };

	ck_assert(!stats_is_significant(stats_change_paired(&family, before, after)));
	after.count = 1;
	ck_assert_double_nan(stats_change_paired(&family, before, after).low);
	ck_assert_double_nan(stats_change_unpaired(&family, before, after).high);
}
END_TEST

struct scenario {
	const char *name;
	size_t runs;
	double percent, noise;
	double shape[2]; /* of each command's lognormal noise: 1 gives a skewness of 6 */
	bool unpaired;	 /* and so without drift */
};

struct tally {
	size_t any_significant, all_covered, first_found;
};

/* With mean 0 and deviation 1. */
static double skewed(uint64_t *seed, double shape)
{
	double spread = sqrt(expm1(shape * shape));

	return expm1(shape * random_normal(seed) - shape * shape / 2) / spread;
}

/* Shuffled blocks, on a machine that slows by 10% from the first run to the last. */
static void simulate(const struct scenario *scenario, uint64_t *seed,
		     double values[ROWS][2][MOST_RUNS])
{
	size_t order[2];

	for (size_t step = 0; step < 2 * scenario->runs; step++) {
		double drift = scenario->unpaired ?
				       0 :
				       0.1 * (double)step / (2 * (double)scenario->runs - 1);
		size_t command;

		if (step % 2 == 0)
			random_order(seed, order, 2);
		command = order[step % 2];
		for (size_t row = 0; row < ROWS; row++)
			values[row][command][step / 2] =
				(1 + drift) * (command ? 1 + scenario->percent / 100 : 1) *
				(1 + scenario->noise * skewed(seed, scenario->shape[command]));
	}
}

static struct tally compare(const struct scenario *scenario)
{
	struct stats_family family = { .size = ROWS };
	double values[ROWS][2][MOST_RUNS];
	struct tally tally = {};
	uint64_t seed = 1;

	for (size_t i = 0; i < COMPARISONS; i++) {
		bool significant = false, covered = true;

		simulate(scenario, &seed, values);
		for (size_t row = 0; row < ROWS; row++) {
			struct stats_sample a = { values[row][0], scenario->runs, 0 };
			struct stats_sample b = { values[row][1], scenario->runs, 0 };
			struct stats_change change = scenario->unpaired ?
							     stats_change_unpaired(&family, a, b) :
							     stats_change_paired(&family, a, b);

			significant |= stats_is_significant(change);
			covered &=
				change.low <= scenario->percent && scenario->percent <= change.high;
			tally.first_found += !row && change.low > 0;
		}
		tally.any_significant += significant;
		tally.all_covered += covered;
	}
	fprintf(stderr,
		"# %s: any row significant %.1f%%, all covered %.1f%%, one row found %.1f%%\n",
		scenario->name, 100.0 * (double)tally.any_significant / COMPARISONS,
		100.0 * (double)tally.all_covered / COMPARISONS,
		100.0 * (double)tally.first_found / COMPARISONS);
	return tally;
}

static const struct scenario scenarios[] = {
	{ "no change", 30, 0, 0.02, { 1, 1 }, false },
	{ "no change, 10 runs, 30% noise", 10, 0, 0.3, { 1, 1 }, false },
	{ "3% more", 30, 3, 0.02, { 1, 1 }, false },
	{ "3% more, and less skewed", 30, 3, 0.02, { 1, 0.5 }, false },
	{ "twice as much", 30, 100, 0.02, { 1, 1 }, false },
	{ "no change from a baseline", 30, 0, 0.02, { 1, 1 }, true },
};

START_TEST(intervals_hold_under_skew_and_drift)
{
	const struct scenario *scenario = &scenarios[_i];
	struct tally tally = compare(scenario);

	ck_assert_uint_ge(tally.all_covered, COMPARISONS * 93 / 100);
	if (scenario->percent)
		ck_assert_uint_ge(tally.first_found, COMPARISONS * 90 / 100);
	else
		ck_assert_uint_le(tally.any_significant, COMPARISONS * 6 / 100);
}
END_TEST

void unit_tests(TCase *tests)
{
	tcase_set_timeout(tests, 120);
	tcase_add_test(tests, students_example_and_the_bounds_of_its_ratio);
	tcase_add_test(tests, summaries_match_nist);
	tcase_add_test(tests, far_tails_of_t_agree_with_the_printed_tables);
	tcase_add_test(tests, zeros_gaps_and_exact_counts);
	tcase_add_test(tests, a_few_values_prove_little);
	tcase_add_loop_test(tests, intervals_hold_under_skew_and_drift, 0, ARRAY_SIZE(scenarios));
}
