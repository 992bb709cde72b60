// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The detector on made-up curves. Each test's index seeds its noise. */
#include <math.h>

#include "base/util.h"
#include "stats/random.h"
#include "tlb/detect.h"
#include "unit.h"

#define MIB BIT(20)
#define SEEDS 200
#define MOST_RANGE (512 * MIB)

typedef double shape_fn(double stride, double count, uint64_t *seed);

static const uint64_t doubling[] = { MIB / 2, MIB, 2 * MIB, 4 * MIB, 0 };

static struct tlb_findings detect(shape_fn *shape, const uint64_t *strides, double noise,
				  uint64_t seed, uint64_t page_bytes)
{
	struct tlb_series series = { .page_bytes = page_bytes };
	struct tlb_findings findings;

	for (; *strides; strides++) {
		for (uint64_t count = 1; count * *strides <= MOST_RANGE; count++) {
			double cycles = 300 + shape((double)*strides, (double)count, &seed) +
					noise * random_normal(&seed);

			if (tlb_series_add(&series,
					   (struct tlb_point){ *strides, count, cycles, 0 }))
				ck_abort();
		}
	}
	ck_assert_int_eq(tlb_detect(&series, &findings), 0);
	tlb_series_free(&series);
	return findings;
}

static double flat(double stride UNUSED, double count UNUSED, uint64_t *seed UNUSED)
{
	return 0;
}

static double blips(double stride UNUSED, double count UNUSED, uint64_t *seed)
{
	return random_real(seed) < 0.03 ? 500 * random_real(seed) : 0;
}

static double cache_by_count(double stride UNUSED, double count, uint64_t *seed UNUSED)
{
	return count > 40 ? 200 : 0;
}

static double cache_with_a_tail(double stride UNUSED, double count, uint64_t *seed UNUSED)
{
	return 200 * fmax(1 - 20 / count, 0);
}

/* Set conflicts: the wider the stride, the fewer sets are used. */
static double cache_by_range(double stride, double count, uint64_t *seed UNUSED)
{
	return stride * count > 64 * MIB ? 200 : 0;
}

static double drift(double stride, double count, uint64_t *seed UNUSED)
{
	return 60 * stride * count / MOST_RANGE;
}

static shape_fn *const no_levels[] = { flat,	       blips, cache_by_count, cache_with_a_tail,
				       cache_by_range, drift };

START_TEST(no_level_is_invented)
{
	for (uint64_t seed = 0; seed < SEEDS; seed++)
		ck_assert_msg(
			!detect(no_levels[_i], doubling, (double)(seed % 10), seed, 0).level_count,
			"seed %d", (int)seed);
}
END_TEST

static double level_of(double entries, double cycles, double stride, double count)
{
	double share = fmin(stride / (2 * MIB), 1);

	return count * share > entries ? cycles * share : 0;
}

static double small_step(double stride, double count, uint64_t *seed)
{
	return level_of(32, 9, stride, count) + blips(stride, count, seed);
}

START_TEST(a_step_of_3_percent_is_found_among_blips)
{
	int found = 0;

	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		struct tlb_findings findings = detect(small_step, doubling, 0.7, seed, 0);

		found += findings.level_count == 1 && findings.levels[0].stride == 2 * MIB &&
			 fabs(findings.levels[0].step.knee - 32) <= 2;
	}
	ck_assert_int_ge(found, SEEDS * 95 / 100);
}
END_TEST

START_TEST(strides_may_straddle_the_entry_size)
{
	static const uint64_t strides[] = { MIB, 4 * MIB, 0 };
	struct tlb_findings findings = detect(small_step, strides, 0, 1, 0);

	ck_assert_uint_eq(findings.level_count, 1);
	ck_assert_uint_eq(findings.levels[0].stride, 2 * MIB);
	ck_assert_double_eq(findings.levels[0].step.knee, 32);
	ck_assert_double_eq(findings.levels[0].step.rise.cycles, 9);
}
END_TEST

START_TEST(one_stride_proves_nothing)
{
	static const uint64_t strides[] = { 2 * MIB, 0 };
	struct tlb_findings findings = detect(small_step, strides, 0, 1, 0);

	ck_assert_uint_eq(findings.level_count, 0);
	ck_assert_uint_eq(findings.doubt_count, 1);
	ck_assert_int_eq(findings.doubts[0].verdict, TLB_UNTESTED);
}
END_TEST

static double three_steps(double stride, double count, uint64_t *seed UNUSED)
{
	return level_of(8, 20, stride, count) + level_of(30, 50, stride, count) +
	       level_of(100, 90, stride, count);
}

START_TEST(a_third_step_on_a_cpu_is_the_table_walk)
{
	struct tlb_findings cpu = detect(three_steps, doubling, 0, 1, 2 * MIB);

	ck_assert_uint_eq(detect(three_steps, doubling, 0, 1, 0).level_count, 3);
	ck_assert_uint_eq(cpu.level_count, 2);
	ck_assert_int_eq(cpu.doubts[0].verdict, TLB_TABLE_WALK);
}
END_TEST

/* As a P100 shows: a tenth of the cost from 64 entries on, and the rest from 73. */
static double shelf(double stride, double count, uint64_t *seed UNUSED)
{
	return level_of(64, 13, stride, count) + level_of(73, 97, stride, count);
}

START_TEST(a_shelf_widens_the_margin)
{
	struct tlb_findings findings = detect(shelf, doubling, 0, 1, 0);

	ck_assert_uint_eq(findings.level_count, 1);
	ck_assert_double_le(findings.levels[0].step.knee_low, 64);
	ck_assert_double_eq(findings.levels[0].step.knee, 73);
}
END_TEST

START_TEST(a_high_step_in_doubtful_points_is_still_reported)
{
	struct tlb_series series = {};
	struct tlb_findings findings;

	for (uint64_t count = 4; count <= 4096; count *= 2) {
		struct tlb_point point = { MIB, count, count > 128 ? 75 : 25, 20 };

		ck_assert_int_eq(tlb_series_add(&series, point), 0);
	}
	ck_assert_int_eq(tlb_detect(&series, &findings), 0);
	ck_assert_uint_eq(findings.doubt_count, 1);
	ck_assert_int_eq(findings.doubts[0].verdict, TLB_NOISY);
	tlb_series_free(&series);
}
END_TEST

void unit_tests(TCase *tests)
{
	tcase_add_loop_test(tests, no_level_is_invented, 0, ARRAY_SIZE(no_levels));
	tcase_add_test(tests, a_step_of_3_percent_is_found_among_blips);
	tcase_add_test(tests, strides_may_straddle_the_entry_size);
	tcase_add_test(tests, one_stride_proves_nothing);
	tcase_add_test(tests, a_third_step_on_a_cpu_is_the_table_walk);
	tcase_add_test(tests, a_shelf_widens_the_margin);
	tcase_add_test(tests, a_high_step_in_doubtful_points_is_still_reported);
}
