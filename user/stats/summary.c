// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <math.h>
#include <stdlib.h>

#include "stats/summary.h"

/* A normal distribution's standard deviation, in median absolute deviations. */
#define MAD_TO_STDDEV 1.4826

/* Timings have a long tail, so an outlier is further out than the textbooks' 3.5 spreads. */
#define OUTLIER_SPREADS 7
#define OUTLIER_SHARE 0.05
#define OUTLIER_MIN_COUNT 5

static int compare(const void *left, const void *right)
{
	const double *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

void stats_sort(double *values, size_t count)
{
	if (count)
		qsort(values, count, sizeof(*values), compare);
}

double stats_quantile(const double *sorted, size_t count, double q)
{
	double rank, part;
	size_t below;

	if (!count)
		return NAN;
	part = modf(q * (double)(count - 1), &rank);
	below = (size_t)rank;
	return part ? sorted[below] + part * (sorted[below + 1] - sorted[below]) : sorted[below];
}

double stats_median(double *values, size_t count)
{
	stats_sort(values, count);
	return stats_quantile(values, count, 0.5);
}

struct stats_summary stats_summarise(double *values, size_t count)
{
	struct stats_summary summary = { .count = count, .median = stats_median(values, count) };
	long double sum = 0, squares = 0;

	summary.min = stats_quantile(values, count, 0);
	summary.p5 = stats_quantile(values, count, 0.05);
	summary.p95 = stats_quantile(values, count, 0.95);
	summary.max = stats_quantile(values, count, 1);

	for (size_t i = 0; i < count; i++)
		sum += values[i];
	summary.mean = count ? (double)(sum / count) : NAN;
	for (size_t i = 0; i < count; i++)
		squares += (values[i] - summary.mean) * (values[i] - summary.mean);
	summary.stddev = count > 1 ? (double)sqrtl(squares / (count - 1)) : NAN;
	return summary;
}

double stats_spread(double *values, size_t count)
{
	double median = stats_median(values, count);

	for (size_t i = 0; i < count; i++)
		values[i] = fabs(values[i] - median);
	return MAD_TO_STDDEV * stats_median(values, count);
}

struct stats_interval stats_usual_range(double *values, size_t count)
{
	double median = stats_median(values, count);
	double margin =
		fmax(OUTLIER_SPREADS * stats_spread(values, count), OUTLIER_SHARE * fabs(median));

	if (count < OUTLIER_MIN_COUNT)
		margin = INFINITY;
	return (struct stats_interval){ median - margin, median + margin };
}

double stats_median_error(double spread, size_t count)
{
	return count ? spread * sqrt(M_PI_2 / (double)count) : NAN;
}

/*
 * With t = sqrt(freedom) tan(angle), the density is proportional to cos(angle)^(freedom - 1).
 * Returns P(|T| < t) by Simpson's rule.
 */
static double t_central_mass(double t, double freedom)
{
	const int intervals = 200;
	double width = atan(t / sqrt(freedom)) / intervals, sum = 0;
	double scale = exp(lgamma((freedom + 1) / 2) - lgamma(freedom / 2)) * M_2_SQRTPI;

	for (int i = 0; i <= intervals; i++) {
		int weight = i == 0 || i == intervals ? 1 : 2 + 2 * (i % 2);

		sum += weight * pow(cos(i * width), freedom - 1);
	}
	return scale * sum * width / 3;
}

double stats_t(double freedom, double tails)
{
	double low = 0, high = 2;

	if (!(freedom >= 1))
		return NAN;
	while (high < 1e9 && t_central_mass(high, freedom) < 1 - tails)
		high *= 2;
	while (high - low > 1e-8 * high) {
		double middle = (low + high) / 2;

		if (t_central_mass(middle, freedom) < 1 - tails)
			low = middle;
		else
			high = middle;
	}
	return high;
}

double stats_t95(double freedom)
{
	return stats_t(freedom, 0.05);
}

struct stats_interval stats_mean_interval(const struct stats_summary *summary)
{
	double count = (double)summary->count;
	double margin = stats_t95(count - 1) * summary->stddev / sqrt(count);

	return (struct stats_interval){ summary->mean - margin, summary->mean + margin };
}

double stats_share_error(double part, double whole)
{
	const double z = 1.959964;
	double share = part / whole, weight = whole + z * z;
	double centre = (part + z * z / 2) / weight;

	return fabs(centre - share) + z * sqrt(part * (1 - share) + z * z / 4) / weight;
}
