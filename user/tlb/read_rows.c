// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Files with named columns: our saved points, one a row, and tlb-latency's CSV, with one load a
 * row. Loads are averaged as they stream by, so memory follows the points and not the rows.
 */
#include <ctype.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "tlb/read.h"

enum field {
	/* These say which point a row belongs to. */
	HOST,
	DEVICE,
	DEVICE_ID,
	MEMORY,
	LOCATION,
	PAGE_TYPE,
	FLUSH,
	PAGE_BYTES,
	CLOCK,
	RANGE,
	STRIDE,
	/* These vary within it. */
	STATUS,
	CYCLES,
	CYCLES_ERROR,
	FIELDS
};

static const char *const field_names[FIELDS] = {
	[HOST] = "hostname",	  [DEVICE] = "device_codename",	   [DEVICE_ID] = "device_id",
	[MEMORY] = "memory_type", [LOCATION] = "memory_location",  [PAGE_TYPE] = "page_type",
	[FLUSH] = "iotlb_flush",  [PAGE_BYTES] = "page_bytes",	   [CLOCK] = "clock_rate_mhz",
	[RANGE] = "range_bytes",  [STRIDE] = "stride_bytes",	   [STATUS] = "tlb_status",
	[CYCLES] = "cycles",	  [CYCLES_ERROR] = "cycles_error",
};

#define ABSENT SHEET_MAX_CELLS

struct tally {
	struct tlb_series *series;
	struct tlb_point point; /* cycles is a sum */
	uint64_t loads;
};

struct reader {
	struct tlb_answer *answer;
	struct sheet *sheet;
	size_t columns[FIELDS], column_count;
	/* Rows of one point begin alike, so that much of a row is compared and not parsed. */
	size_t prefix_columns, prefix_length;
	char prefix[SHEET_MAX_LINE];
	void *tallies;
	struct tally *current;
	size_t tally_count, cold_count;
	int err;
};

static bool is_name(const char *cell, const char *name)
{
	for (; *cell && *name; cell++, name++)
		if (tolower(*cell) != *name && !(*name == '_' && strchr(" -", *cell)))
			return false;
	return *cell == *name;
}

bool tlb_read_has_columns(const struct sheet *sheet)
{
	for (size_t i = 0; i < sheet->cell_count; i++)
		if (is_name(sheet->cells[i], field_names[STRIDE]))
			return true;
	return false;
}

static int find_columns(struct reader *reader)
{
	static const enum field needed[] = { STRIDE, RANGE, CYCLES };
	const struct sheet *sheet = reader->sheet;
	size_t *columns = reader->columns;

	for (enum field field = 0; field < FIELDS; field++) {
		columns[field] = ABSENT;
		for (size_t i = 0; i < sheet->cell_count; i++) {
			if (!is_name(sheet->cells[i], field_names[field]))
				continue;
			if (columns[field] != ABSENT)
				return sheet_error(sheet, "two columns are named %s",
						   field_names[field]);
			columns[field] = i;
			reader->column_count = MAX(reader->column_count, i + 1);
			if (field < STATUS)
				reader->prefix_columns = MAX(reader->prefix_columns, i + 1);
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(needed); i++)
		if (columns[needed[i]] == ABSENT)
			return sheet_error(sheet, "no column is named %s", field_names[needed[i]]);
	for (enum field field = STATUS; field < FIELDS; field++)
		if (columns[field] < reader->prefix_columns)
			reader->prefix_columns = 0;
	return 0;
}

static const char *cell(const struct reader *reader, enum field field)
{
	return reader->columns[field] == ABSENT ? "" : reader->sheet->cells[reader->columns[field]];
}

static int needed_number(const struct reader *reader, enum field field, double *number)
{
	return tlb_read_number(reader->sheet, reader->columns[field], field_names[field], number);
}

static double optional_number(const struct reader *reader, enum field field)
{
	double number;

	return sheet_number(reader->sheet, cell(reader, field), &number) && number < 0x1p60 ?
		       number :
		       0;
}

static void append(char *name, const char *before, const char *text)
{
	size_t length = strlen(name);

	if (*text)
		snprintf(name + length, TLB_NAME_SIZE - length, "%s%s", length ? before : "", text);
}

static int find_sweep(const struct reader *reader, struct tlb_sweep **sweep)
{
	char device[TLB_NAME_SIZE] = "", memory[TLB_NAME_SIZE] = "";
	const char *type = cell(reader, MEMORY);

	append(device, "", cell(reader, DEVICE));
	append(device, " #", cell(reader, DEVICE_ID));
	append(device, " on ", cell(reader, HOST));
	/* The CSV repeats a request even for the memory types that ignore it. */
	append(memory, "", type);
	if (!strncasecmp(type, "numa", strlen("numa"))) {
		append(memory, ", node ", cell(reader, LOCATION));
		append(memory, ", ", cell(reader, PAGE_TYPE));
	}
	if (strcasecmp(type, "device") && !strcasecmp(cell(reader, FLUSH), "false"))
		append(memory, ", ", "no flush");
	return tlb_answer_sweep(reader->answer, device, memory, sweep);
}

static int compare_tallies(const void *left, const void *right)
{
	const struct tally *a = left, *b = right;

	if (a->series != b->series)
		return (uintptr_t)a->series < (uintptr_t)b->series ? -1 : 1;
	return tlb_point_compare(&a->point, &b->point);
}

static int find_tally(struct reader *reader, const struct tally *key)
{
	struct tally *const *found = tfind(key, &reader->tallies, compare_tallies), *tally;

	if (found) {
		reader->current = *found;
		return 0;
	}
	if (reader->tally_count++ == TLB_MAX_POINTS)
		return sheet_error(reader->sheet, "more than %d points", TLB_MAX_POINTS);
	tally = malloc(sizeof(*tally));
	if (tally)
		*tally = *key;
	if (!tally || !tsearch(tally, &reader->tallies, compare_tallies)) {
		free(tally);
		return error_nomem();
	}
	reader->current = tally;
	return 0;
}

static int begin_point(struct reader *reader)
{
	struct tally key = {};
	struct tlb_sweep *sweep;
	double stride, range;
	int err = needed_number(reader, STRIDE, &stride);

	if (!err)
		err = needed_number(reader, RANGE, &range);
	if (!err)
		err = tlb_read_place(reader->sheet, stride, range, &key.point);
	if (!err)
		err = find_sweep(reader, &sweep);
	if (err)
		return err;
	key.series = &sweep->series;
	key.series->page_bytes = (uint64_t)optional_number(reader, PAGE_BYTES);
	/* The first rows may have caught the card idling. */
	key.series->clock_mhz = MAX(key.series->clock_mhz, optional_number(reader, CLOCK));
	key.point.error = optional_number(reader, CYCLES_ERROR);
	return find_tally(reader, &key);
}

static int add_load(const struct reader *reader)
{
	const char *status = cell(reader, STATUS);
	double cycles;
	int err = needed_number(reader, CYCLES, &cycles);

	if (err || !strcasecmp(status, "cold"))
		return err;
	if (reader->columns[STATUS] != ABSENT && strcasecmp(status, "warm"))
		return sheet_error(reader->sheet, "tlb_status '%s' is not cold or warm", status);
	reader->current->point.cycles += cycles;
	reader->current->loads++;
	return 0;
}

static int read_row(struct reader *reader)
{
	struct sheet *sheet = reader->sheet;
	char *line = sheet->line, *rest = line + reader->prefix_length;
	bool same = reader->prefix_length && !strncmp(line, reader->prefix, reader->prefix_length);
	int err;

	if (!same) {
		memccpy(reader->prefix, line, '\0', sizeof(reader->prefix));
		reader->prefix_length = 0;
		if (*line == '#')
			return 0;
		rest = sheet_split(sheet, line, 0, reader->prefix_columns);
	}
	if (rest)
		sheet_split(sheet, rest, reader->prefix_columns, reader->column_count);
	if (sheet->cell_count < reader->column_count)
		return sheet_error(sheet, "the row ends after %zu cells: is the file cut short?",
				   sheet->cell_count);
	if (same)
		return add_load(reader);
	/* Joined files repeat the header. */
	if (is_name(cell(reader, CYCLES), field_names[CYCLES]))
		return 0;
	reader->prefix_length = rest - line;
	err = begin_point(reader);
	return err ? err : add_load(reader);
}

static void keep_tally(const void *node, VISIT visit, void *context)
{
	struct tally *const *tally = node;
	struct tlb_point point = (*tally)->point;
	struct reader *reader = context;

	if (reader->err || (visit != postorder && visit != leaf))
		return;
	if (!(*tally)->loads) {
		reader->cold_count++;
		return;
	}
	point.cycles /= (double)(*tally)->loads;
	reader->err = tlb_series_add((*tally)->series, point);
}

static int read_all(struct reader *reader)
{
	const char *path = reader->sheet->path;
	int err = find_columns(reader);

	while (!err && (err = sheet_next(reader->sheet)) > 0)
		err = read_row(reader);
	if (err)
		return err;
	twalk_r(reader->tallies, keep_tally, reader);
	if (reader->cold_count == reader->tally_count)
		return error_input("%s has no %s", path, reader->cold_count ? "warm lap" : "rows");
	if (reader->cold_count)
		result_note(&reader->answer->result,
			    "%s: %zu points have no warm lap, and were left out", path,
			    reader->cold_count);
	return reader->err;
}

int tlb_read_rows(struct tlb_answer *answer, struct sheet *sheet)
{
	struct reader reader = { .answer = answer, .sheet = sheet };
	int err = read_all(&reader);

	tdestroy(reader.tallies, free);
	return err;
}
