/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * How much the mean of one sample differs from another's, by Fieller's method: the interval holds
 * every ratio r for which a t-test finds no difference between "after" and r times "before".
 * In randomised pairs those differences are symmetric, however skewed the noise is.
 */
#ifndef STATS_CHANGE_H
#define STATS_CHANGE_H

#include <stdbool.h>
#include <stddef.h>

/* In percent of "before"; infinite if that may be 0, and NaN if there are too few values. */
struct stats_change {
	double percent, low, high;
};

/* Intervals that all hold at once 95% of the time, by Bonferroni's inequality. Set @size only. */
struct stats_family {
	size_t size;
	struct stats_quantile {
		double freedom, t;
	} known[32]; /* they take long to work out */
};

/* A NaN is left out, and so is its partner in a pair. */
struct stats_sample {
	const double *values;
	size_t count;
	/* The values' resolution, or 0. Without it, a few equal values would look like certainty.
	 */
	double step;
};

struct stats_change stats_change_paired(struct stats_family *family, struct stats_sample before,
					struct stats_sample after);
/* With Welch's degrees of freedom. */
struct stats_change stats_change_unpaired(struct stats_family *family, struct stats_sample before,
					  struct stats_sample after);

static inline bool stats_is_significant(struct stats_change change)
{
	return change.low > 0 || change.high < 0;
}

#endif
