/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Other processes, through /proc. */
#ifndef RUNNER_PROCESS_H
#define RUNNER_PROCESS_H

#include <stdint.h>
#include <sys/types.h>

/* Since it began; NaN for what can no longer be read. */
struct process_usage {
	double user_ns, system_ns; /* with the children that it has waited for */
	double peak_bytes;
};

struct process_usage process_usage(pid_t pid);
/*
 * Ends the children of @parent, a subreaper, but for @spared, and then theirs: with SIGTERM, and
 * after @grace_ns with SIGKILL.
 */
void process_end_children(pid_t parent, pid_t spared, uint64_t grace_ns);

#endif
