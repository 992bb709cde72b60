// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "tlb/read.h"

#define MOST_TITLE_LINES 100
#define MOST_VALUE 0x1p60
/* Six digits are what C++ streams and spreadsheets keep. */
#define ROUNDING 1e-5

/* cuda-gpu-tlb's layout: "#" and the strides in KiB, then a range in MiB and cycles a row. */
struct grid {
	struct tlb_sweep *sweep;
	double strides[SHEET_MAX_CELLS];
	size_t columns;
};

int tlb_read_number(const struct sheet *sheet, size_t column, const char *what, double *number)
{
	if (column >= sheet->cell_count)
		return sheet_error(sheet, "the row ends before its %s", what);
	if (!sheet_number(sheet, sheet->cells[column], number) || !*number || *number > MOST_VALUE)
		return sheet_error(sheet, "%s '%s' is not a plain number above 0", what,
				   sheet->cells[column]);
	return 0;
}

int tlb_read_place(const struct sheet *sheet, double stride, double range, struct tlb_point *point)
{
	double count = range / stride;

	if (stride != floor(stride) || range > MOST_VALUE || round(count) < 1 ||
	    fabs(count - round(count)) > count * ROUNDING)
		return sheet_error(
			sheet,
			"a range of %.15g bytes is no multiple of the stride, %.15g: are "
			"the numbers rounded, or their digits grouped?",
			range, stride);
	point->stride = (uint64_t)stride;
	point->count = (uint64_t)round(count);
	return 0;
}

static bool is_numbered_header(const struct sheet *sheet, double *first)
{
	double number;

	if (sheet->cell_count < 2 || strcmp(sheet->cells[0], "#"))
		return false;
	if (sheet_number(sheet, sheet->cells[1], first))
		return true;
	/* A bad first stride is then named, like any other. Words after "# " are a comment. */
	*first = NAN;
	return sheet->separator != ' ' && sheet->cell_count > 2 &&
	       sheet_number(sheet, sheet->cells[2], &number);
}

static int read_grid_header(struct grid *grid, const struct sheet *sheet)
{
	int err = 0;

	grid->columns = sheet->cell_count;
	while (!*sheet->cells[grid->columns - 1])
		grid->columns--;
	for (size_t i = 1; i < grid->columns && !err; i++)
		err = tlb_read_number(sheet, i, "stride", &grid->strides[i]);
	return err;
}

static int read_grid_row(const struct grid *grid, const struct sheet *sheet)
{
	double range;
	int err = tlb_read_number(sheet, 0, "range", &range);

	for (size_t i = 1; i < sheet->cell_count && !err; i++) {
		struct tlb_point point = {};

		if (!*sheet->cells[i])
			continue;
		if (i >= grid->columns)
			return sheet_error(sheet, "'%s' is under no stride", sheet->cells[i]);
		err = tlb_read_number(sheet, i, "cycles", &point.cycles);
		if (!err)
			err = tlb_read_place(sheet, grid->strides[i] * 1024, range * 1024 * 1024,
					     &point);
		if (!err)
			err = tlb_series_add(&grid->sweep->series, point);
	}
	return err;
}

static int read_grid(struct tlb_answer *answer, struct sheet *sheet, const char *device)
{
	struct grid grid = {};
	int err = tlb_answer_sweep(answer, device, "", &grid.sweep);
	size_t before = err ? 0 : grid.sweep->series.count;
	double stride;

	if (!err)
		err = read_grid_header(&grid, sheet);
	while (!err && (err = sheet_next(sheet)) > 0) {
		sheet_split(sheet, sheet->line, 0, SHEET_MAX_CELLS);
		if (is_numbered_header(sheet, &stride))
			err = read_grid_header(&grid, sheet);
		else
			err = *sheet->cells[0] == '#' ? 0 : read_grid_row(&grid, sheet);
	}
	if (!err && grid.sweep->series.count == before)
		return error_input("%s has a header but no rows", sheet->path);
	return err;
}

/* From a title such as "#Tesla K80: cuda 3.7". */
static void read_title(const char *line, char *device)
{
	const char *name = line + strspn(line, " \t\""), *colon = strchr(name, ':');

	if (*name != '#' || !colon || !strcasestr(colon, "cuda"))
		return;
	name += strspn(name, "# ");
	snprintf(device, TLB_NAME_SIZE, "%.*s", (int)(colon - name), name);
}

static int read_sheet(struct tlb_answer *answer, struct sheet *sheet)
{
	char device[TLB_NAME_SIZE] = "";
	int got = 0;

	for (int titles = 0; titles < MOST_TITLE_LINES && (got = sheet_next(sheet)) > 0; titles++) {
		double first = 0;
		bool named;

		read_title(sheet->line, device);
		sheet_choose_separator(sheet);
		sheet_split(sheet, sheet->line, 0, SHEET_MAX_CELLS);
		named = tlb_read_has_columns(sheet);
		if (!named && !is_numbered_header(sheet, &first))
			continue;
		if (!named && !first)
			return tlb_read_sharing(answer, sheet);
		if (sheet->separator == ' ')
			return sheet_error(sheet,
					   "spaces hide the empty cells: separate the columns "
					   "with commas, semicolons or tabs");
		return named ? tlb_read_rows(answer, sheet) : read_grid(answer, sheet, device);
	}
	if (got < 0)
		return got;
	return error_input("%s is no TLB sweep: it has neither the columns stride_bytes, "
			   "range_bytes and cycles, nor a line of '#' and strides",
			   sheet->path);
}

int tlb_read(struct tlb_answer *answer, char *const *paths, size_t count)
{
	int err = 0;

	for (size_t i = 0; i < count && !err; i++) {
		struct sheet sheet;

		err = sheet_open(&sheet, paths[i]);
		if (!err)
			err = read_sheet(answer, &sheet);
		sheet_close(&sheet);
	}
	for (size_t i = 0; i < answer->sweep_count && !err; i++) {
		tlb_series_sort(&answer->sweeps[i]->series);
		err = tlb_detect(&answer->sweeps[i]->series, &answer->sweeps[i]->findings);
	}
	return err;
}
