// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/error.h"
#include "regions/summary.h"

struct merged {
	struct histogram histogram;
	/* By the bin of the calls' time: this measure's sum, or for time itself, the switches. */
	uint64_t by_time[HISTOGRAM_BINS];
};

static void merge_cell(const struct arena *arena, struct arena_cell *cell, size_t events,
		       struct merged *merged)
{
	/* Reading a row brings it into memory, so stop where the values do. */
	for (size_t m = 0; m <= events; m++) {
		struct histogram *histogram = &merged[m].histogram;
		uint64_t max = MIN(cell->max[m], INT64_MAX);

		histogram->max = MAX(histogram->max, max);
		for (size_t bin = 0; bin <= histogram_index(max); bin++) {
			struct arena_row *row = arena_row(cell, arena->row_bytes, bin);

			histogram->bins[bin].count += row->bins[m].count;
			histogram->bins[bin].sum += row->bins[m].sum;
			if (m)
				continue;
			merged[0].by_time[bin] += row->switched;
			for (size_t i = 0; i < events; i++)
				merged[1 + i].by_time[bin] += arena_sums_by_time(row, events)[i];
		}
	}
}

/* The bin in which the slowest calls end gives its share. */
static void explain_tail(const struct merged *merged, size_t events, struct region_summary *summary)
{
	const struct histogram *time = &merged[0].histogram;
	uint64_t left = summary->tail_calls = (summary->calls + 99) / 100;
	double switched = 0;

	for (size_t bin = histogram_index(time->max) + 1; bin--;) {
		uint64_t taken = MIN(left, time->bins[bin].count);
		double share, weight;

		summary->switched += merged[0].by_time[bin];
		if (!taken)
			continue;
		left -= taken;
		share = (double)taken / (double)time->bins[bin].count;
		weight = share / (double)summary->tail_calls;
		switched += share * (double)merged[0].by_time[bin];
		summary->measures[0].tail_mean += weight * (double)time->bins[bin].sum;
		for (size_t m = 1; m <= events; m++)
			summary->measures[m].tail_mean += weight * (double)merged[m].by_time[bin];
	}
	summary->tail_switched = llround(switched);
}

int summarise_cells(const struct arena *arena, size_t events, const uint16_t *cells, size_t count,
		    struct region_summary *summary)
{
	struct merged *merged = calloc(1 + events, sizeof(*merged));

	*summary = (struct region_summary){};
	if (!merged)
		return error_nomem();
	for (size_t i = 0; i < count; i++) {
		struct arena_cell *cell = arena_cell(arena, cells[i]);

		merge_cell(arena, cell, events, merged);
		/* Last, in case a descendant of the command is still at work. */
		summary->begun += cell->begun;
		summary->retries += cell->retries;
		summary->missing |= cell->missing;
	}

	summary->calls = histogram_total(&merged[0].histogram).count;
	for (size_t m = 0; m <= events; m++) {
		const struct histogram *histogram = &merged[m].histogram;

		summary->measures[m] = (struct measure_summary){
			.total = histogram_total(histogram).sum,
			.p50 = histogram_percentile(histogram, 50),
			.p99 = histogram_percentile(histogram, 99),
			.max = histogram->max,
		};
	}
	explain_tail(merged, events, summary);
	free(merged);
	return 0;
}
