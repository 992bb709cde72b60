/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The threads of recordings, replayed: a tid that is used again is another thread. */
#ifndef ANALYSIS_TASKS_H
#define ANALYSIS_TASKS_H

#include "perfdata/reader.h"

struct thread {
	uint32_t pid, tid;
	char name[TASK_NAME_SIZE]; /* its last */
	const char *path;	   /* of its recording */
	size_t index;
	bool sampled;
};

/* Zero-initialise one to begin. A thread that was sampled lives until tasks_free(). */
struct tasks {
	struct thread **threads;
	size_t count;
	const char *path;
	struct idmap live; /* tid -> index + 1 */
};

void tasks_begin_recording(struct tasks *tasks, const char *path);
/* Applies a fork or a new name, and ignores any other record. */
int tasks_apply(struct tasks *tasks, const struct record *record);
/* NULL without memory. */
const struct thread *tasks_sampled(struct tasks *tasks, uint32_t pid, uint32_t tid);
void tasks_free(struct tasks *tasks);

#endif
