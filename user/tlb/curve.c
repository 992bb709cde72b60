// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/error.h"
#include "stats/summary.h"
#include "tlb/curve.h"

/* However smooth a curve looks, it is not trusted beyond this share of its height. */
#define LEAST_NOISE 0.001

static double estimate_noise(const struct tlb_curve *curve)
{
	const struct tlb_point *points = curve->points;
	double spread;

	for (size_t i = 1; i < curve->count; i++)
		curve->scratch[i - 1] = points[i].cycles - points[i - 1].cycles;
	spread = stats_spread(curve->scratch, curve->count - 1) / M_SQRT2;
	return fmax(spread, LEAST_NOISE * curve->fit[0]);
}

/* A running median takes out blips of one or two points, and leaves a step as it is. */
static void remove_blips(const struct tlb_curve *curve)
{
	for (size_t i = 0; i < curve->count; i++) {
		size_t width = MIN(i < 2 || i + 2 >= curve->count ? 3U : 5U, curve->count);
		size_t first = MIN(i - MIN(i, width / 2), curve->count - width);
		double window[5];

		for (size_t j = 0; j < width; j++)
			window[j] = curve->points[first + j].cycles;
		curve->fit[i] = stats_median(window, width);
	}
}

/* The least-squares fit that never falls, by pooling adjacent violators. */
static void make_monotonic(const struct tlb_curve *curve)
{
	double *means = curve->fit, *sizes = curve->scratch;
	size_t pools = 0;

	for (size_t i = 0; i < curve->count; i++) {
		double mean = curve->fit[i], size = 1;

		for (; pools && means[pools - 1] > mean; pools--) {
			mean += (means[pools - 1] - mean) * sizes[pools - 1] /
				(size + sizes[pools - 1]);
			size += sizes[pools - 1];
		}
		means[pools] = mean;
		sizes[pools++] = size;
	}
	for (size_t i = curve->count; pools--;)
		for (size_t left = (size_t)sizes[pools]; left; left--)
			curve->fit[--i] = means[pools];
}

int tlb_curve_init(struct tlb_curve *curve, const struct tlb_point *points, size_t count)
{
	*curve = (struct tlb_curve){
		.stride = points->stride,
		.points = points,
		.count = count,
		.fit = calloc(count, sizeof(*curve->fit)),
		.scratch = calloc(count, sizeof(*curve->scratch)),
	};
	if (!curve->fit || !curve->scratch)
		return error_nomem();
	remove_blips(curve);
	make_monotonic(curve);
	curve->noise = estimate_noise(curve);
	return tlb_curve_find_steps(curve);
}

void tlb_curve_free(struct tlb_curve *curve)
{
	free(curve->fit);
	free(curve->scratch);
}

size_t tlb_curve_find(const struct tlb_curve *curve, double count)
{
	size_t low = 0, high = curve->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if ((double)curve->points[middle].count < count)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* The height of the points from @first up to @end, and its error. */
static double plateau(const struct tlb_curve *curve, size_t first, size_t end, double *error)
{
	size_t count = end - first;
	double height, spread;

	for (size_t i = 0; i < count; i++)
		curve->scratch[i] = curve->points[first + i].error;
	spread = fmax(curve->noise, stats_median(curve->scratch, count));

	/* Among so few points a blip would win the vote. */
	for (size_t i = 0; i < count; i++)
		curve->scratch[i] =
			count < 3 ? curve->fit[first + i] : curve->points[first + i].cycles;
	height = stats_median(curve->scratch, count);
	spread = fmax(spread, stats_spread(curve->scratch, count));
	*error = hypot(stats_median_error(spread, count), LEAST_NOISE * height / 2);
	return height;
}

bool tlb_curve_rise(const struct tlb_curve *curve, double start, double end, struct tlb_rise *rise)
{
	size_t low_end = tlb_curve_find(curve, floor(start) + 1), high = tlb_curve_find(curve, end);
	size_t low = tlb_curve_find(curve, start / TLB_PLATEAU);
	size_t high_end = tlb_curve_find(curve, floor(end * TLB_PLATEAU) + 1);
	double low_error, high_error;

	if (!low_end || (double)curve->points[low_end - 1].count < start / 2 ||
	    high == curve->count || (double)curve->points[high].count > end * 2)
		return false;
	rise->from = plateau(curve, MIN(low, low_end - 1), low_end, &low_error);
	rise->cycles = plateau(curve, high, MAX(high_end, high + 1), &high_error) - rise->from;
	rise->error = hypot(low_error, high_error);
	return true;
}
