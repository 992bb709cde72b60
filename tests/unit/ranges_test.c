// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The map of ranges, beside an array that says the same cell by cell. */
#include "analysis/ranges.h"
#include "stats/random.h"
#include "unit.h"

#define CELLS 512

/* The cells are from below a fine hint's step to above a coarse one's, and then wrap the hints. */
START_TEST(ranges_agree_with_an_array)
{
	const unsigned int shift = 4 + 5 * _i;
	uint64_t owners[CELLS] = {}, seed = _i;
	struct ranges ranges = {}, copy = {};

	for (uint64_t id = 1; id < 3000; id++) {
		uint64_t first = random_next(&seed) % CELLS, end = first + random_next(&seed) % 40;
		struct range range = { first << shift, (end < CELLS ? end : CELLS) << shift, id,
				       .kind = OBJECT_MAPPING };

		ck_assert(!(id % 3 ? ranges_put(&ranges, &range) :
				     ranges_erase(&ranges, range.start, range.end)));
		for (; first < range.end >> shift; first++)
			owners[first] = id % 3 ? id : 0;
		for (int i = 0; i < 50; i++) {
			uint64_t address = random_next(&seed) % ((uint64_t)CELLS << shift);
			const struct range *found = ranges_find(&ranges, address);

			if ((found ? found->origin : 0) != owners[address >> shift])
				ck_abort_msg("the wrong range after %d changes", (int)id);
		}
	}
	ck_assert_int_eq(ranges_copy(&copy, &ranges, 1), 0);
	ranges_free(&ranges);
	for (uint64_t cell = 0; cell < CELLS; cell++) {
		const struct range *found = ranges_find(&copy, cell << shift);

		ck_assert_uint_eq(found ? found->origin : 0, owners[cell]);
	}
	ranges_free(&copy);
}

START_TEST(a_block_that_is_overlapped_goes_whole)
{
	struct ranges ranges = {};

	ck_assert(!ranges_put(&ranges, &(struct range){ 100, 200, .kind = OBJECT_BLOCK }));
	ck_assert_ptr_nonnull(ranges_find(&ranges, 100));
	ck_assert(!ranges_put(&ranges, &(struct range){ 150, 160, .kind = OBJECT_BLOCK }));
	ck_assert_ptr_null(ranges_find(&ranges, 100));
	ck_assert_ptr_null(ranges_find(&ranges, 160));
	ranges_free(&ranges);
}

void unit_tests(TCase *tests)
{
	tcase_add_loop_test(tests, ranges_agree_with_an_array, 0, 6);
	tcase_add_test(tests, a_block_that_is_overlapped_goes_whole);
}
