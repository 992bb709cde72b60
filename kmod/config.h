/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the administrator has enabled. All under the machine lock. */
#ifndef PMUBENCH_CONFIG_H
#define PMUBENCH_CONFIG_H

#include <linux/cpumask.h>

#include "fault.h"

struct config {
	u64 enabled_at;
	u64 interval_ns;
	struct pmubench_sampling sampling;
	bool hold_counters;
	unsigned int event_count;
	struct pmubench_event events[PMUBENCH_MAX_EVENTS];
	struct cpumask cpus;
};

/* NULL while nothing is enabled. */
const struct config *config_current(void);
/* On success takes over @config, which came from kmalloc. On failure changes nothing. */
int config_enable(struct config *config, struct fault *fault);
void config_disable(void);

#endif
