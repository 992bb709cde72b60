// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A result as one JSON object, on one line. */
#include "base/error.h"
#include "output/output.h"

#define FORMAT_VERSION 1

json_t *output_json_object(const struct result *result)
{
	json_t *object = json_object();
	int failed = json_object_set_new(object, "version", json_integer(FORMAT_VERSION));

	for (const struct fact *fact = result->facts; fact; fact = fact->next)
		failed |= json_object_set(object, fact->column.key, fact->value);
	for (const struct table *table = result->tables; table; table = table->next)
		if (table->key)
			failed |= json_object_set(object, table->key, table->rows);
	if (result->notes)
		failed |= json_object_set(object, "notes", result->notes);
	if (!failed)
		return object;
	json_decref(object);
	return NULL;
}

int output_json(FILE *file, const struct result *result)
{
	json_t *object = output_json_object(result);
	int failed = json_dumpf(object, file, JSON_REAL_PRECISION(15));

	json_decref(object);
	fputc('\n', file);
	return failed ? error_sys("cannot write the result as JSON") : 0;
}
