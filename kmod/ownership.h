/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Keeping perf, the NMI watchdog and KVM off the counters. All under the machine lock. */
#ifndef PMUBENCH_OWNERSHIP_H
#define PMUBENCH_OWNERSHIP_H

#include "fault.h"

/* Changes nothing if it fails. */
int ownership_take(struct fault *fault);
void ownership_release(void);
/* False on a CPU that came online and could not be guarded. */
bool ownership_covers(unsigned int cpu);

void ownership_cpu_up(unsigned int cpu);
void ownership_cpu_down(unsigned int cpu);

#endif
