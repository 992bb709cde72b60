/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The threads and processes of recordings, replayed: a tid that is used again is another thread. */
#ifndef ANALYSIS_TASKS_H
#define ANALYSIS_TASKS_H

#include "analysis/ranges.h"
#include "perfdata/reader.h"

/* Where one covers another, the first names the object. */
enum layer {
	LAYER_NAMES,
	LAYER_BLOCKS,
	LAYER_MAPS,	/* the program's own calls of mmap */
	LAYER_IMAGES,	/* the whole of each program and library, for their variables */
	LAYER_MAPPINGS, /* the kernel's */
	LAYERS
};

/* One program in one pid: an exec begins another. */
struct process {
	uint32_t pid;
	char name[TASK_NAME_SIZE];
	uint64_t number;       /* from 1 */
	uint64_t code_version; /* equal only where the mappings of code are */
	unsigned int live_threads;
	struct ranges *layers; /* NULL until process_layers(), and after its end */
};

struct thread {
	uint32_t pid, tid;
	char name[TASK_NAME_SIZE]; /* its last */
	const char *path;	   /* of its recording */
	struct process *process;   /* its last */
	size_t index;
	bool sampled, exited;
};

/* Zero-initialise one to begin. Processes and sampled threads live until tasks_free(). */
struct tasks {
	struct thread **threads;
	size_t count;
	struct process **processes;
	size_t process_count;
	const char *path;
	struct idmap live, live_processes; /* tid or pid -> index + 1 */
	uint64_t code_versions;
	struct thread *recent[64]; /* by the tid's last bits */
};

void tasks_begin_recording(struct tasks *tasks, const char *path);
/* Applies a fork, an exit or a new name, and ignores any other record. */
int tasks_apply(struct tasks *tasks, const struct record *record);
/* These two give NULL without memory. */
const struct thread *tasks_sampled(struct tasks *tasks, uint32_t pid, uint32_t tid);
struct process *tasks_process(struct tasks *tasks, uint32_t pid);
void tasks_free(struct tasks *tasks);

/* All LAYERS of them, or NULL without memory. */
struct ranges *process_layers(struct process *process);

#endif
