/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Moving each set's counts on and off the CPU with its threads. */
#ifndef PMUBENCH_FOLLOW_H
#define PMUBENCH_FOLLOW_H

#include <linux/types.h>

struct set;
struct task_struct;

int follow_init(void);
void follow_exit(void);

/* The probes run only while some set exists. Not under the machine lock. */
int follow_hold_probes(void);
void follow_release_probes(void);

/*
 * Under the machine lock. A thread adds its own set; a family begins with @task's process.
 * False if there are too many sets.
 */
bool follow_add(struct set *set, const struct task_struct *task);
/* Afterwards no CPU refers to @set. */
void follow_remove(struct set *set);

/* These act on this CPU, with interrupts off. */
void follow_out(void);
void follow_in(struct task_struct *task);
/* Out and in again: brings the totals up to date, and takes note of any change. */
void follow_fold(void *unused);

#endif
