// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/units.h"
#include "tlb/series.h"

int tlb_series_add(struct tlb_series *series, struct tlb_point point)
{
	if (series->count == TLB_MAX_POINTS)
		return error_input("a sweep has at most %s points",
				   units_count(TLB_MAX_POINTS).text);
	if (series->count == series->capacity) {
		size_t capacity = 2 * series->capacity + 64;
		struct tlb_point *points = reallocarray(series->points, capacity, sizeof(*points));

		if (!points)
			return error_nomem();
		series->points = points;
		series->capacity = capacity;
	}
	series->points[series->count++] = point;
	return 0;
}

int tlb_point_compare(const void *left, const void *right)
{
	const struct tlb_point *a = left, *b = right;

	if (a->stride != b->stride)
		return a->stride < b->stride ? -1 : 1;
	return (a->count > b->count) - (a->count < b->count);
}

void tlb_series_sort(struct tlb_series *series)
{
	struct tlb_point *points = series->points;
	size_t kept = 0;

	if (!series->count)
		return;
	qsort(points, series->count, sizeof(*points), tlb_point_compare);
	/* A disturbance only adds time, so the quickest repeat is the truest. */
	for (size_t i = 1; i < series->count; i++) {
		if (tlb_point_compare(&points[kept], &points[i]))
			points[++kept] = points[i];
		else if (points[i].cycles < points[kept].cycles)
			points[kept] = points[i];
	}
	series->count = kept + 1;
}

size_t tlb_series_run(const struct tlb_series *series, size_t first)
{
	size_t end = first;

	while (end < series->count && series->points[end].stride == series->points[first].stride)
		end++;
	return end - first;
}

bool tlb_run_ends_rising(const struct tlb_point *points, size_t run)
{
	const struct tlb_point *last = &points[run - 1];

	return run > 1 && last->cycles > last[-1].cycles * (1 + TLB_LEAST_HEIGHT);
}

void tlb_series_name(const struct tlb_series *series, char *name, size_t size)
{
	int length = snprintf(name, size, "%s%s%s", series->device,
			      *series->device && *series->memory ? ", " : "", series->memory);

	if (series->clock_mhz && (size_t)length < size)
		snprintf(name + length, size - length, "%s%.0f MHz", length ? ", " : "",
			 series->clock_mhz);
	else if (!length)
		snprintf(name, size, "Unnamed device");
}

void tlb_series_free(struct tlb_series *series)
{
	free(series->points);
	*series = (struct tlb_series){};
}
