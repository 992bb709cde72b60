/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The lock on all machine-wide state, and the CPUs that it can be set up on. */
#ifndef PMUBENCH_MACHINE_H
#define PMUBENCH_MACHINE_H

#include <linux/cpumask.h>

/* Online, and neither suspending nor rebooting. Stable under the lock. */
extern struct cpumask machine_cpus;

/* Also holds off hotplug. Never take it under mmap_lock, and touch no user memory under it. */
void machine_lock(void);
void machine_unlock(void);

int machine_init(void);
void machine_exit(void);

#endif
