// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>

#include "base/cpulist.h"
#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "unit.h"

static const struct {
	int (*parse)(const char *what, const char *text, uint64_t *value);
	const char *text;
	uint64_t value;
} quantities[] = {
	{ units_parse_count, "65536", 65536 },
	{ units_parse_count, "010", 10 },
	{ units_parse_count, "0x10000", 65536 },
	{ units_parse_count, "1e8", 100000000 },
	{ units_parse_count, "100k", 100000 },
	{ units_parse_count, "64Ki", 65536 },
	{ units_parse_count, "18446744073709551615", UINT64_MAX },
	{ units_parse_bytes, "64K", 65536 },
	{ units_parse_bytes, "1.5 mib", 1572864 },
	{ units_parse_ns, "10ms", 10000000 },
	{ units_parse_ns, "0.1", 100000000 },
	{ units_parse_ns, "2min", 120000000000 },
};

START_TEST(quantities_parse)
{
	uint64_t value;

	ck_assert_int_eq(quantities[_i].parse("--x", quantities[_i].text, &value), 0);
	ck_assert_uint_eq(value, quantities[_i].value);
}
END_TEST

static const char *const bad_counts[] = {
	"", "-1", "abc", "1.5", "10ms", "nan", ".", "1e30", "1,5"
};

START_TEST(bad_count_is_named)
{
	uint64_t value;

	ck_assert_int_eq(units_parse_count("--period", bad_counts[_i], &value), -EINVAL);
	ck_assert(error_is_input());
	assert_contains(error_message(), "--period '");
	assert_contains(error_message(), bad_counts[_i]);
}
END_TEST

START_TEST(quantities_print)
{
	ck_assert_str_eq(units_count(0).text, "0");
	ck_assert_str_eq(units_count(1000).text, "1,000");
	ck_assert_str_eq(units_count(UINT64_MAX).text, "18,446,744,073,709,551,615");
	ck_assert_str_eq(units_bytes(1536).text, "1.5 KiB");
	ck_assert_str_eq(units_ns(10000000).text, "10 ms");
}
END_TEST

static const char *const lists[][2] = {
	{ "0,2-3", "0,2-3" }, { " 3 , 1-2\r\n", "1-3" },      { "0-7:2/4", "0-1,4-5" },
	{ "", "" },	      { "31-32,8191", "31-32,8191" },
};

START_TEST(cpu_lists_round_trip)
{
	struct cpulist list;
	char *text;

	ck_assert_int_eq(cpulist_parse(lists[_i][0], &list), 0);
	text = cpulist_format(&list);
	ck_assert_str_eq(text, lists[_i][1]);
	free(text);
}
END_TEST

static const char *const bad_lists[] = { "3-1", "a", "1,", "1-", "8192", "0 1", "0-3:2/0", "-1" };

START_TEST(bad_cpu_list_is_named)
{
	struct cpulist list;

	ck_assert_int_eq(cpulist_parse(bad_lists[_i], &list), -EINVAL);
	assert_contains(error_message(), bad_lists[_i]);
}
END_TEST

START_TEST(only_near_words_are_guessed)
{
	struct text_guess near = { .typed = "CYLCES" }, far = { .typed = "banana" };

	text_guess_try(&near, "ref-cycles");
	text_guess_try(&near, "cycles");
	text_guess_try(&far, "cycles");
	ck_assert_str_eq(near.best, "cycles");
	ck_assert_ptr_null(far.best);
}
END_TEST

void unit_tests(TCase *tests)
{
	tcase_add_loop_test(tests, quantities_parse, 0, ARRAY_SIZE(quantities));
	tcase_add_loop_test(tests, bad_count_is_named, 0, ARRAY_SIZE(bad_counts));
	tcase_add_test(tests, quantities_print);
	tcase_add_loop_test(tests, cpu_lists_round_trip, 0, ARRAY_SIZE(lists));
	tcase_add_loop_test(tests, bad_cpu_list_is_named, 0, ARRAY_SIZE(bad_lists));
	tcase_add_test(tests, only_near_words_are_guessed);
}
