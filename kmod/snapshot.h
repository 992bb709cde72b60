/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Each CPU's totals as records, at every interval. Under the machine lock. */
#ifndef PMUBENCH_SNAPSHOT_H
#define PMUBENCH_SNAPSHOT_H

struct reader;

int snapshot_init(void);

/* A reader must be removed before the configuration changes. */
void snapshot_add_reader(struct reader *reader);
void snapshot_remove_reader(struct reader *reader);

void snapshot_cpu_up(unsigned int cpu);
void snapshot_cpu_down(unsigned int cpu);

#endif
