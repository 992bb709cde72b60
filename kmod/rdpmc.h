/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The counters page, and the right to rdpmc that mapping it gives. */
#ifndef PMUBENCH_RDPMC_H
#define PMUBENCH_RDPMC_H

#include <linux/mm_types.h>

#include "config.h"

int rdpmc_init(void);
void rdpmc_exit(void);

/* Maps the page at @address read-only, and grants rdpmc to the process. */
int rdpmc_map(struct vm_area_struct *vma, void *address);
int rdpmc_map_counters(struct vm_area_struct *vma);

/* The rest is under the machine lock. */
void rdpmc_publish(const struct config *config, const struct cpumask *counting);
void rdpmc_mark_stale(void);
const struct pmubench_counters *rdpmc_page(void);
/* Has perf forget which counters it used last on @cpus. */
int rdpmc_flush_dirty_counters(const struct cpumask *cpus, struct fault *fault);

#endif
