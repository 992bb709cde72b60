// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The statistics of Fractional GPUs, for the scripts that read them. */
#include "base/error.h"
#include "pmubench_gpu.h"
#include "stats/summary.h"

#define NSEC_PER_USEC 1000

int pmubench_gpu_stats_print(struct pmubench_gpu_stats *stats, const char *title, FILE *file)
{
	struct stats_summary all = stats_summarise(stats->ns, stats->count);
	int length;

	if (!all.count)
		length = fprintf(file, "%s\nSTATS:No values\n", title);
	else
		length = fprintf(file,
				 "%s\nSTATS: Avg:%f, Median:%f, Min:%f, Max:%f, 5 percentile:%f, "
				 "95 percentile:%f, Count:%zu\n",
				 title, all.mean / NSEC_PER_USEC, all.median / NSEC_PER_USEC,
				 all.min / NSEC_PER_USEC, all.max / NSEC_PER_USEC,
				 all.p5 / NSEC_PER_USEC, all.p95 / NSEC_PER_USEC, all.count);
	return length < 0 ? error_sys("cannot write the statistics") : 0;
}
