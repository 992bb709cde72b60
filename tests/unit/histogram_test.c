// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>
#include <sys/param.h>

#include "stats/histogram.h"
#include "unit.h"

#define VALUES 10000

static struct histogram histogram;

static void add(uint64_t value)
{
	histogram.bins[histogram_index(value)].count++;
	histogram.bins[histogram_index(value)].sum += value;
	histogram.max = MAX(histogram.max, value);
}

START_TEST(bins_are_in_order_and_narrow)
{
	for (uint64_t value = 0; value < 63; value++)
		ck_assert_uint_lt(histogram_index(value), histogram_index(value + 1));
	for (uint64_t value = 64; value < UINT64_MAX / 2; value += value / 61) {
		ck_assert_uint_le(histogram_index(value), histogram_index(value + 1));
		ck_assert_uint_lt(histogram_index(value), histogram_index(value + value / 32 + 1));
	}
	ck_assert_uint_eq(histogram_index(UINT64_MAX - 1), HISTOGRAM_BINS - 1);
}
END_TEST

START_TEST(repeated_values_come_back_exactly)
{
	ck_assert_uint_eq(histogram_percentile(&histogram, 50), 0);
	for (int i = 0; i < 200; i++)
		add(i < 100 ? 123457 : i < 198 ? 100000001 : 5000000000 + i);
	ck_assert_uint_eq(histogram_percentile(&histogram, 50), 123457);
	ck_assert_uint_eq(histogram_percentile(&histogram, 51), 100000001);
	ck_assert_uint_eq(histogram_percentile(&histogram, 99), 100000001);
	ck_assert_uint_eq(histogram_percentile(&histogram, 100), 5000000199);
	ck_assert_uint_eq(histogram_total(&histogram).count, 200);
}
END_TEST

START_TEST(percentiles_are_within_a_bin)
{
	for (uint64_t i = 1; i <= VALUES; i++)
		add(i * i * i);
	for (uint64_t percent = 1; percent <= 100; percent++) {
		uint64_t rank = percent * VALUES / 100, truth = rank * rank * rank;
		uint64_t value = histogram_percentile(&histogram, percent);

		ck_assert_uint_le(MAX(value, truth) - MIN(value, truth), truth / 32);
	}
}
END_TEST

void unit_tests(TCase *tests)
{
	tcase_add_test(tests, bins_are_in_order_and_narrow);
	tcase_add_test(tests, repeated_values_come_back_exactly);
	tcase_add_test(tests, percentiles_are_within_a_bin);
}
