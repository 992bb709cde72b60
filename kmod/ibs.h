/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Running AMD's instruction-based sampling. Under the machine lock. */
#ifndef PMUBENCH_IBS_H
#define PMUBENCH_IBS_H

#include "fault.h"

struct reader;

int ibs_init(void);
void ibs_exit(void);

/* Why this machine cannot sample, or NULL. */
const char *ibs_missing(void);
u32 ibs_capabilities(void);
/* Fills in the default period. */
int ibs_check(struct pmubench_sampling *sampling, struct fault *fault);

/* The hardware runs from the first reader's arrival until the last has left. */
int ibs_add_reader(struct reader *reader, const struct pmubench_sampling *sampling,
		   struct fault *fault);
void ibs_remove_reader(struct reader *reader);

void ibs_cpu_up(unsigned int cpu);
void ibs_cpu_down(unsigned int cpu);

#endif
