// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "gpu/driver.h"
#include "gpubench/overlap.h"
#include "stats/random.h"
#include "unit.h"

static const struct {
	const char *vendor, *class;
	bool is_card;
} devices[] = {
	{ "0x10de", "0x030200", true },
	{ "0x10de", "0x040300", false }, /* its audio function */
	{ "0x1002", "0x030000", false },
};

static void put(const char *path, const char *text)
{
	FILE *file = fopen(path, "we");

	ck_assert_ptr_nonnull(file);
	fprintf(file, "%s\n", text);
	fclose(file);
}

/* Otherwise a card whose driver is missing would quietly give the CPU's numbers. */
START_TEST(a_card_is_present_without_its_driver)
{
	char folder[] = "/tmp/pci-XXXXXX";
	bool present;

	ck_assert(mkdtemp(folder) && !chdir(folder) && !mkdir("slot", 0700));
	put("slot/vendor", devices[_i].vendor);
	put("slot/class", devices[_i].class);
	present = gpu_present(folder);
	ck_assert(!remove("slot/vendor") && !remove("slot/class") && !remove("slot") &&
		  !remove(folder));
	ck_assert(present == (devices[_i].is_card || gpu_driver_load() != -ENODEV));
}
END_TEST

/* Beside a count of the ticks that both cover, whichever sequence is ahead. */
START_TEST(overlap_is_the_time_in_both)
{
	unsigned char covered[20000] = {};
	unsigned int ends[2] = {}, both = 0;
	struct overlap overlap = {};
	uint64_t seed = _i;

	for (int i = 0; i < 300; i++) {
		bool sequence = random_next(&seed) % 2;
		unsigned int start = ends[sequence] + random_next(&seed) % 4;

		ends[sequence] = start + 1 + random_next(&seed) % (sequence ? 50 : 5 * (_i + 1));
		for (unsigned int tick = start; tick < ends[sequence]; tick++)
			both += ++covered[tick] == 2;
		ck_assert(!overlap_add(&overlap, sequence, (struct span){ start, ends[sequence] }));
	}
	ck_assert_uint_gt(both, 0);
	ck_assert_double_eq(overlap.total, both);
	free(overlap.ahead);
}
END_TEST

void unit_tests(TCase *tests)
{
	tcase_add_loop_test(tests, overlap_is_the_time_in_both, 0, 10);
	tcase_add_loop_test(tests, a_card_is_present_without_its_driver, 0, ARRAY_SIZE(devices));
}
