// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <string.h>

#include "base/error.h"
#include "events/metric.h"
#include "events/spelling.h"

int groups_parse(const struct event_cpu *cpu, const char *names, struct event_list *events,
		 struct metric_list *metrics)
{
	if (!strcasecmp(names, "ipc"))
		return metrics_parse(cpu, "ipc=instructions / cycles", events, metrics);
	if (!strcasecmp(names, "branch"))
		return metrics_parse(cpu, "branch_miss_rate%=100 * branch-misses / branches",
				     events, metrics);
	return error_input("unknown group '%s'", names);
}
