// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>

#include "output/output.h"
#include "unit.h"

/* Prints a result that holds hostile names and a value that was not measured. */
static char *print(enum output_format format)
{
	struct output output = { .format = format };
	struct result result = {};
	struct table *table = result_table(&result, "rows", NULL);
	char *text;
	size_t size;

	result_fact(&result, "samples", "Samples", UNIT_COUNT, value_count(1234));
	table_column(table, "name", "name", UNIT_NONE);
	table_column(table, "count", "count", UNIT_COUNT);
	table_row(table, json_pack("{so so}", "name", value_text("=a,\"b\""), "count",
				   value_count(1000000)));
	table_tone(table, "count", TONE_BAD);
	table_row(table, json_pack("{so sn}", "name", value_text("\033[1m\xff"), "count"));

	output.file = open_memstream(&text, &size);
	ck_assert_int_eq(output_print(&output, &result), 0);
	ck_assert_int_eq(output_close(&output), 0);
	result_free(&result);
	return text;
}

static const char *const printed[] = {
	[OUTPUT_TABLE] = "Samples  1,234\n"
			 "\n"
			 "name        count\n"
			 "=a,\"b\"  1,000,000\n"
			 "?[1m\uFFFD         n/a\n",
	[OUTPUT_CSV] = "name,count\n"
		       "\"'=a,\"\"b\"\"\",1000000\n"
		       "\033[1m\uFFFD,n/a\n",
	[OUTPUT_JSON] = "{\"version\": 1, \"samples\": 1234, \"rows\": ["
			"{\"name\": \"=a,\\\"b\\\"\", \"count\": 1000000}, "
			"{\"name\": \"\\u001B[1m\uFFFD\", \"count\": null}]}\n",
};

START_TEST(text_stays_text)
{
	char *text = print(_i);

	ck_assert_str_eq(text, printed[_i]);
	free(text);
}
END_TEST

void unit_tests(TCase *tests)
{
	tcase_add_loop_test(tests, text_stays_text, 0, ARRAY_SIZE(printed));
}
