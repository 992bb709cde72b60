// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <math.h>

#include "base/util.h"
#include "stats/summary.h"
#include "unit.h"

START_TEST(summary_of_a_known_sample)
{
	double values[] = { 9, 2, 4, 4, 7, 4, 5, 5 };
	struct stats_summary summary = stats_summarise(values, ARRAY_SIZE(values));
	struct stats_interval interval = stats_mean_interval(&summary);

	ck_assert_double_eq(summary.mean, 5);
	ck_assert_double_eq(summary.median, 4.5);
	ck_assert_double_eq(summary.min, 2);
	ck_assert_double_eq(summary.max, 9);
	ck_assert_double_eq_tol(summary.p5, 2.7, 1e-9);
	ck_assert_double_eq_tol(summary.p95, 8.3, 1e-9);
	ck_assert_double_eq_tol(summary.stddev, sqrt(32.0 / 7), 1e-9);
	ck_assert_double_eq_tol(interval.low, 3.2125, 1e-4);
	ck_assert_double_eq_tol(interval.high, 6.7875, 1e-4);
}
END_TEST

START_TEST(small_samples_give_nan_not_zero)
{
	double value = 3;
	struct stats_summary one = stats_summarise(&value, 1), none = stats_summarise(NULL, 0);

	ck_assert_double_eq(one.p95, 3);
	ck_assert_double_nan(one.stddev);
	ck_assert_double_nan(stats_mean_interval(&one).low);
	ck_assert_double_nan(none.mean);
	ck_assert_double_nan(none.median);
}
END_TEST

START_TEST(spread_ignores_an_outlier)
{
	double values[] = { 10, 11, 12, 13, 1e9 };

	ck_assert_double_eq_tol(stats_spread(values, ARRAY_SIZE(values)), 1.4826, 1e-9);
}
END_TEST

START_TEST(t_agrees_with_the_printed_tables)
{
	static const double table[][2] = {
		{ 1, 12.706 }, { 2, 4.303 }, { 5, 2.571 }, { 30, 2.042 }, { 1e6, 1.960 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(table); i++)
		ck_assert_double_eq_tol(stats_t95(table[i][0]), table[i][1], 1e-3);
}
END_TEST

void unit_tests(TCase *tests)
{
	tcase_add_test(tests, summary_of_a_known_sample);
	tcase_add_test(tests, small_samples_give_nan_not_zero);
	tcase_add_test(tests, spread_ignores_an_outlier);
	tcase_add_test(tests, t_agrees_with_the_printed_tables);
}
