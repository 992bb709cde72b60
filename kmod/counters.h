/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The machine-wide events, and their 64-bit totals. Under the machine lock unless noted. */
#ifndef PMUBENCH_COUNTERS_H
#define PMUBENCH_COUNTERS_H

#include "config.h"

/* The CPUs that count now. */
extern struct cpumask counters_cpus;

struct counters_reading {
	struct pmubench_totals totals;
	/* As hw_read_control() gives them; 0 for a CPU that is not counting. */
	u64 controls[PMUBENCH_MAX_EVENTS];
};

int counters_init(void);
void counters_exit(void);

/* With ownership: makes sure that counters_start() will work on @cpus. */
int counters_prepare(const struct cpumask *cpus, struct fault *fault);
/* @config must last until counters_stop(). */
void counters_start(struct config *config);
void counters_stop(void);

void counters_cpu_up(unsigned int cpu);
void counters_cpu_down(unsigned int cpu);

/* Up to date; for a CPU that has gone offline, as they were when it went. */
void counters_read(unsigned int cpu, struct counters_reading *reading);
/* On one of counters_cpus, with interrupts off. Needs no lock. */
const struct pmubench_totals *counters_fold(void);

#endif
