/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Summaries of a sample. What a sample is too small to define is NaN. */
#ifndef STATS_SUMMARY_H
#define STATS_SUMMARY_H

#include <stddef.h>

struct stats_summary {
	size_t count;
	double mean, median, min, max, p5, p95;
	double stddev; /* of the sample: divided by count - 1 */
};

struct stats_interval {
	double low, high;
};

void stats_sort(double *values, size_t count);
/* Interpolates between ranks, as R and NumPy do by default. @q is from 0 to 1. */
double stats_quantile(const double *sorted, size_t count, double q);

/* These two sort @values. */
double stats_median(double *values, size_t count);
struct stats_summary stats_summarise(double *values, size_t count);

/* A standard deviation that outliers do not move: the scaled MAD. Overwrites @values. */
double stats_spread(double *values, size_t count);
/* What lies outside is an outlier. Overwrites @values. */
struct stats_interval stats_usual_range(double *values, size_t count);
/* The standard error of the median of @count values with deviation @spread. */
double stats_median_error(double spread, size_t count);

/* Student's t that leaves @tails in both tails together. @freedom is at least 1, whole or not. */
double stats_t(double freedom, double tails);
double stats_t95(double freedom);
/* The 95% confidence interval of the mean. */
struct stats_interval stats_mean_interval(const struct stats_summary *summary);
/* How far a share of @part in @whole draws may be off, from 0 to 1: Wilson's 95% interval. */
double stats_share_error(double part, double whole);

#endif
