/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Keeping one CPU's IBS hardware sampling: the NMI handler and its supervision. */
#ifndef PMUBENCH_IBS_ENGINE_H
#define PMUBENCH_IBS_ENGINE_H

#include <linux/types.h>

struct ibs_unit {
	u32 ctl;
	u32 ctl2;		/* 0 if there is none */
	u64 enable, valid;
	u64 settings;		/* the control bits that the hardware leaves as written */
	u32 longest_period;
	int perf_type;
	bool needs_enable_edge;	/* the count restarts only when the enable bit rises */
};

struct ibs_program {
	struct ibs_unit unit;
	u64 ctl;		/* without period and enable */
	u32 shortest_period;
	u32 jitter_mask;
	u32 min_latency;
};

int ibs_engine_init(void);
void ibs_engine_exit(void);

/* The rest is under the machine lock. This one, only while no CPU is started. */
void ibs_engine_program(const struct ibs_program *program);
/* -EBUSY if someone else is sampling on @cpu. */
int ibs_engine_start(unsigned int cpu);
/* Does nothing if @cpu is not started. */
void ibs_engine_stop(unsigned int cpu);

#endif
