/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The data TLBs of the CPU that we run on. */
#ifndef TLB_CPU_H
#define TLB_CPU_H

#include "tlb/answer.h"
#include "tlb/plan.h"

/* Binds the calling thread to its CPU, and adds a sweep for small pages and one for huge pages. */
int tlb_cpu_measure(struct tlb_answer *answer, tlb_progress_fn *progress);

/* For the above: sweeps the memory at @base, within the limits in @limits. */
int tlb_cpu_sweep(const struct tlb_probe *limits, const char *base, bool spread,
		  struct tlb_series *series);

#endif
