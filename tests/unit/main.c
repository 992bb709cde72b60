// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>
#include <stdlib.h>

#include "unit.h"

void unit_skip(const char *why)
{
	printf("1..0 # SKIP %s\n", why);
	exit(EXIT_SUCCESS);
}

const char *unit_reference_file(const char *name)
{
	const char *folder = getenv("PMUBENCH_REFERENCE_DATA");
	char *path;

	if (!folder || !*folder)
		unit_skip("PMUBENCH_REFERENCE_DATA is not set");
	if (asprintf(&path, "%s/%s", folder, name) < 0)
		abort();
	return path;
}

int main(void)
{
	Suite *suite = suite_create("pmubench");
	TCase *tests = tcase_create("unit");
	SRunner *runner;
	int failed;

	tcase_set_timeout(tests, 300);
	unit_tests(tests);
	suite_add_tcase(suite, tests);
	runner = srunner_create(suite);
	srunner_set_tap(runner, "-");
	srunner_run_all(runner, CK_SILENT);
	failed = srunner_ntests_failed(runner);
	srunner_free(runner);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
