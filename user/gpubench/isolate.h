/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What gpu-isolate measured, on its way to the report. */
#ifndef GPUBENCH_ISOLATE_H
#define GPUBENCH_ISOLATE_H

#include "gpubench/experiment.h"

struct trial {
	struct stats_summary kernel;
	double overlap_percent;
};

/* One workload with one colouring: alone, then beside each interferer. */
struct trials {
	struct trial runs[1 + MOST_NAMES];
	bool complete;
};

struct isolation {
	struct session session;
	struct trials trials[MOST_NAMES][GPU_COLOURINGS];
};

void isolation_report(const struct isolation *isolation, struct outcome *outcome);

#endif
