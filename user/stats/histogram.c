// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <sys/param.h>

#include "stats/histogram.h"

struct histogram_bin histogram_total(const struct histogram *histogram)
{
	struct histogram_bin total = {};

	for (size_t i = 0; i <= histogram_index(histogram->max); i++) {
		total.count += histogram->bins[i].count;
		total.sum += histogram->bins[i].sum;
	}
	return total;
}

uint64_t histogram_percentile(const struct histogram *histogram, unsigned int percent)
{
	uint64_t count = histogram_total(histogram).count;
	uint64_t rank = MAX((count * percent + 99) / 100, 1);
	const struct histogram_bin *bin = histogram->bins;

	if (rank >= count)
		return histogram->max;
	for (; bin->count < rank; bin++)
		rank -= bin->count;
	return (bin->sum + bin->count / 2) / bin->count;
}
