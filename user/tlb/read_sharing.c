// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* cuda-gpu-tlb's sharing tables: "#" and the SMs, then an SM and its cycles after each of them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tlb/groups.h"
#include "tlb/read.h"

/* Of a load's time. The tables' cells scatter by a third of this. */
#define LEAST_EFFECT 0.015

struct matrix {
	size_t size;
	double *cycles;
};

/* The tables hold no undisturbed time; the quickest in the row stands in for it. */
static int look_up(void *context, unsigned int victim, int other, double *cycles)
{
	const struct matrix *matrix = context;
	const double *row = &matrix->cycles[victim * matrix->size];

	*cycles = row[other < 0 ? 0 : other];
	for (size_t i = 0; other < 0 && i < matrix->size; i++)
		*cycles = fmin(*cycles, row[i]);
	return 0;
}

static int read_row(const struct matrix *matrix, struct sheet *sheet, size_t sm)
{
	int err = sheet_next(sheet);
	double number;

	if (err < 0)
		return err;
	if (err)
		sheet_split(sheet, sheet->line, 0, SHEET_MAX_CELLS);
	if (!err || !sheet_number(sheet, sheet->cells[0], &number) || number != (double)sm)
		return sheet_error(sheet, "the row of SM %zu is missing", sm);
	for (size_t i = 0; i < matrix->size && err >= 0; i++)
		err = tlb_read_number(sheet, i + 1, "cycles",
				      &matrix->cycles[sm * matrix->size + i]);
	return err;
}

int tlb_read_sharing(struct tlb_answer *answer, struct sheet *sheet)
{
	struct matrix matrix = { .size = sheet->cell_count - 1 };
	struct tlb_eviction eviction = { .time = look_up, .context = &matrix };
	struct cpulist sms = {};
	int err = 0;

	while (!*sheet->cells[matrix.size])
		matrix.size--;
	matrix.cycles = calloc(matrix.size * matrix.size, sizeof(*matrix.cycles));
	if (!matrix.cycles)
		return error_nomem();
	for (size_t sm = 0; sm < matrix.size && !err; sm++) {
		cpulist_add(&sms, sm);
		err = read_row(&matrix, sheet, sm);
	}
	eviction.least_cycles = LEAST_EFFECT * matrix.cycles[0];
	if (!err)
		err = tlb_find_groups(answer, basename(sheet->path), &sms, &eviction);
	if (!err)
		result_note(&answer->result,
			    "%s: no SM stands out, so either all of them share the level or the "
			    "walks did not overflow it",
			    sheet->path);
	free(matrix.cycles);
	return err < 0 ? err : 0;
}
