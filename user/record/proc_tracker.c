// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>

#include "record/mappings.h"
#include "record/proc_tracker.h"

/* Caches, so that memory stays the same: what falls out is merely written again. */
#define THREAD_SLOTS 4096
#define PROCESS_SLOTS 512

struct thread_slot {
	struct pmubench_task task;
	uint32_t cpu;
};

struct process_slot {
	bool sampled;
	struct record_origin first; /* of this round's samples */
	char *maps;		    /* as last written */
};

struct proc_tracker {
	struct thread_slot threads[THREAD_SLOTS];
	struct process_slot processes[PROCESS_SLOTS];
};

struct proc_tracker *proc_tracker_new(void)
{
	return calloc(1, sizeof(struct proc_tracker));
}

/* NULL if the process has gone. */
static char *read_maps(const struct record_origin *origin)
{
	char path[32], *text = NULL;
	size_t room = 0;
	FILE *file;

	/* The thread's: the leader's is empty once the leader has ended. */
	snprintf(path, sizeof(path), "/proc/%u/maps", origin->tid);
	file = fopen(path, "re");
	if (!file)
		return NULL;
	if (getdelim(&text, &room, '\0', file) <= 0) {
		free(text);
		text = NULL;
	}
	fclose(file);
	return text;
}

static const char *next_line(const char *line)
{
	line = strchrnul(line, '\n');
	return line + !!*line;
}

static void write_new_mappings(struct process_slot *process, struct writer *writer)
{
	char *maps = process->sampled ? read_maps(&process->first) : NULL;
	const char *old = process->maps ?: "";

	process->sampled = false;
	if (!maps)
		return;
	/* Both texts are in order of address. */
	for (const char *line = maps; *line; line = next_line(line)) {
		while (*old && strtoull(old, NULL, 16) < strtoull(line, NULL, 16))
			old = next_line(old);
		if (strncmp(old, line, next_line(line) - line))
			mappings_write_line(writer, &process->first, line);
	}
	free(process->maps);
	process->maps = maps;
}

void proc_tracker_see(struct proc_tracker *tracker, struct writer *writer,
		      const struct pmubench_record *record)
{
	const struct pmubench_task *task = &record->op.task;
	struct thread_slot *thread = &tracker->threads[task->tid % THREAD_SLOTS];
	struct process_slot *process = &tracker->processes[task->pid % PROCESS_SLOTS];
	/* Just before the sample, so that it sorts ahead of it. */
	struct record_origin origin = { task->pid, task->tid, record->cpu, record->time_ns - 1 };

	/* CPUs are drained in turn, so each one's samples are named on their own. */
	if (memcmp(&thread->task, task, sizeof(*task)) || thread->cpu != record->cpu) {
		writer_comm(writer, &origin, task->name);
		*thread = (struct thread_slot){ *task, record->cpu };
	}
	if (process->first.pid != task->pid) {
		write_new_mappings(process, writer);
		free(process->maps);
		process->maps = NULL;
	}
	if (!process->sampled || origin.time < process->first.time)
		process->first = origin;
	process->sampled = true;
}

void proc_tracker_end_round(struct proc_tracker *tracker, struct writer *writer)
{
	for (size_t i = 0; i < PROCESS_SLOTS; i++)
		write_new_mappings(&tracker->processes[i], writer);
}

void proc_tracker_free(struct proc_tracker *tracker)
{
	for (size_t i = 0; tracker && i < PROCESS_SLOTS; i++)
		free(tracker->processes[i].maps);
	free(tracker);
}
