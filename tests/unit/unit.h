/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Each NAME_test.c is one program: main.c runs the tests that its unit_tests() adds. */
#ifndef UNIT_H
#define UNIT_H

#include <check.h>
#include <string.h>

void unit_tests(TCase *tests);

/* For unit_tests(): skips the program. */
_Noreturn void unit_skip(const char *why);
/* For unit_tests(): the path of a file of reference data. Skips the program if there is none. */
const char *unit_reference_file(const char *name);

#define assert_contains(text, part) ck_assert_msg(strstr(text, part), "no '%s' in '%s'", part, text)

#endif
