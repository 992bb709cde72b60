/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Processes that were running before the recording began, from /proc. */
#ifndef RECORD_RUNNING_H
#define RECORD_RUNNING_H

#include "perfdata/writer.h"

/* In ascending order. */
struct task_list {
	pid_t *ids;
	size_t count;
};

/* The threads of @pid, none if it has gone; or with 0, every process. The caller frees the ids. */
int running_list(pid_t pid, struct task_list *list);
/* Writes the names of its threads, and its mappings, as of @time. */
int running_describe(struct writer *writer, pid_t pid, uint64_t time);

#endif
