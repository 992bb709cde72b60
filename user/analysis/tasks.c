// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <inttypes.h>

#include "analysis/tasks.h"
#include "base/array.h"

struct ranges *process_layers(struct process *process)
{
	if (!process->layers)
		process->layers = calloc(LAYERS, sizeof(*process->layers));
	return process->layers;
}

static void forget_memory(struct process *process)
{
	for (size_t i = 0; process->layers && i < LAYERS; i++)
		ranges_free(&process->layers[i]);
	free(process->layers);
	process->layers = NULL;
}

static struct process *find_process(const struct tasks *tasks, uint32_t pid)
{
	uint64_t number = idmap_get(&tasks->live_processes, pid);

	return number ? tasks->processes[number - 1] : NULL;
}

/* As perf names them. */
static void name_after_id(char *name, uint32_t id)
{
	snprintf(name, TASK_NAME_SIZE, id ? ":%" PRId32 : "swapper", id);
}

static struct process *start_process(struct tasks *tasks, uint32_t pid)
{
	struct process *process = calloc(1, sizeof(*process)), *old = find_process(tasks, pid);
	uint64_t *number = idmap_slot(&tasks->live_processes, pid);

	if (!process || !number || array_append(tasks->processes, tasks->process_count, process)) {
		free(process);
		return NULL;
	}
	if (old)
		forget_memory(old);
	process->pid = pid;
	process->number = *number = tasks->process_count;
	process->code_version = ++tasks->code_versions;
	name_after_id(process->name, pid);
	return process;
}

struct process *tasks_process(struct tasks *tasks, uint32_t pid)
{
	return find_process(tasks, pid) ?: start_process(tasks, pid);
}

static struct thread *find(const struct tasks *tasks, uint32_t tid)
{
	uint64_t number = idmap_get(&tasks->live, tid);

	return number ? tasks->threads[number - 1] : NULL;
}

static struct thread *allocate(struct tasks *tasks, uint32_t tid)
{
	struct thread *thread = calloc(1, sizeof(*thread));
	uint64_t *number = idmap_slot(&tasks->live, tid);

	if (!thread || !number || array_append(tasks->threads, tasks->count, thread)) {
		free(thread);
		return NULL;
	}
	thread->index = tasks->count - 1;
	*number = tasks->count;
	return thread;
}

/* Takes the place of an earlier thread with that tid, unless a view knows of it. */
static struct thread *start(struct tasks *tasks, uint32_t pid, uint32_t tid)
{
	struct process *process = tasks_process(tasks, pid);
	struct thread *thread = find(tasks, tid);

	if (thread && !thread->exited)
		thread->process->live_threads--;
	if (!thread || thread->sampled)
		thread = allocate(tasks, tid);
	if (!thread || !process)
		return NULL;
	*thread = (struct thread){ pid, tid, .path = tasks->path, .process = process,
				   .index = thread->index };
	name_after_id(thread->name, tid);
	process->live_threads++;
	tasks->recent[tid % ARRAY_SIZE(tasks->recent)] = NULL;
	return thread;
}

static struct thread *find_or_start(struct tasks *tasks, uint32_t pid, uint32_t tid)
{
	struct thread *thread = find(tasks, tid);

	return thread && thread->pid == pid ? thread : start(tasks, pid, tid);
}

static int fork_process(struct tasks *tasks, const struct fork_body *fork, bool copies)
{
	const struct process *parent = find_process(tasks, fork->parent_pid);
	struct process *child = start_process(tasks, fork->pid);
	int err = 0;

	if (!child)
		return error_nomem();
	if (!parent)
		return 0;
	memcpy(child->name, parent->name, sizeof(child->name));
	if (!copies || !parent->layers)
		return 0;
	child->code_version = parent->code_version;
	if (!process_layers(child))
		return error_nomem();
	for (size_t i = 0; i < LAYERS && !err; i++)
		err = ranges_copy(&child->layers[i], &parent->layers[i], child->number);
	return err;
}

static int apply_fork(struct tasks *tasks, const struct record *record)
{
	struct cursor body = record->body;
	struct thread *parent, *child;
	struct fork_body fork;
	int err = 0;

	cursor_copy(&body, &fork, sizeof(fork));
	/* perf marks the forks that it makes up for processes that were there before it. */
	if (fork.pid == fork.tid && fork.pid != fork.parent_pid)
		err = fork_process(tasks, &fork,
				   !(record->header.misc & PERF_RECORD_MISC_FORK_EXEC));
	parent = find(tasks, fork.parent_tid);
	child = start(tasks, fork.pid, fork.tid);
	if (!child)
		return error_nomem();
	if (parent)
		memmove(child->name, parent->name, sizeof(child->name));
	return err;
}

static int apply_comm(struct tasks *tasks, const struct record *record)
{
	struct cursor body = record->body;
	struct thread *thread;
	struct comm_body comm;

	cursor_copy(&body, &comm, sizeof(comm));
	thread = find_or_start(tasks, comm.pid, comm.tid);
	if (!thread)
		return error_nomem();
	if (record->header.misc & PERF_RECORD_MISC_COMM_EXEC) {
		struct process *process = start_process(tasks, comm.pid);

		if (!process)
			return error_nomem();
		process->live_threads = 1;
		thread->process = process;
		thread->exited = false;
	}
	cursor_text(body, thread->name, sizeof(thread->name));
	if (comm.pid == comm.tid)
		memcpy(thread->process->name, thread->name, sizeof(thread->name));
	return 0;
}

static void apply_exit(struct tasks *tasks, struct cursor body)
{
	struct thread *thread;
	struct fork_body exit;

	cursor_copy(&body, &exit, sizeof(exit));
	thread = find(tasks, exit.tid);
	if (!thread || thread->exited)
		return;
	thread->exited = true;
	if (!--thread->process->live_threads)
		forget_memory(thread->process);
}

void tasks_begin_recording(struct tasks *tasks, const char *path)
{
	for (size_t i = 0; i < tasks->process_count; i++)
		forget_memory(tasks->processes[i]);
	idmap_free(&tasks->live);
	idmap_free(&tasks->live_processes);
	memset(tasks->recent, 0, sizeof(tasks->recent));
	tasks->path = path;
}

int tasks_apply(struct tasks *tasks, const struct record *record)
{
	if (record->header.type == PERF_RECORD_EXIT)
		apply_exit(tasks, record->body);
	if (record->header.type == PERF_RECORD_FORK)
		return apply_fork(tasks, record);
	return record->header.type == PERF_RECORD_COMM ? apply_comm(tasks, record) : 0;
}

const struct thread *tasks_sampled(struct tasks *tasks, uint32_t pid, uint32_t tid)
{
	struct thread **recent = &tasks->recent[tid % ARRAY_SIZE(tasks->recent)], *thread = *recent;

	if (thread && thread->tid == tid && thread->pid == pid)
		return thread;
	thread = find_or_start(tasks, pid, tid);
	if (thread)
		thread->sampled = true;
	return *recent = thread;
}

void tasks_free(struct tasks *tasks)
{
	tasks_begin_recording(tasks, NULL);
	for (size_t i = 0; i < tasks->count; i++)
		free(tasks->threads[i]);
	for (size_t i = 0; i < tasks->process_count; i++)
		free(tasks->processes[i]);
	free(tasks->threads);
	free(tasks->processes);
}
