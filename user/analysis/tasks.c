// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <inttypes.h>

#include "analysis/tasks.h"
#include "base/array.h"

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
	struct thread *thread = find(tasks, tid);

	if (!thread || thread->sampled)
		thread = allocate(tasks, tid);
	if (!thread)
		return NULL;
	*thread = (struct thread){ pid, tid, .path = tasks->path, .index = thread->index };
	/* As perf names them. */
	snprintf(thread->name, sizeof(thread->name), tid ? ":%" PRId32 : "swapper", tid);
	return thread;
}

static struct thread *find_or_start(struct tasks *tasks, uint32_t pid, uint32_t tid)
{
	struct thread *thread = find(tasks, tid);

	return thread && thread->pid == pid ? thread : start(tasks, pid, tid);
}

static int apply_fork(struct tasks *tasks, struct cursor body)
{
	struct thread *parent, *child;
	struct fork_body fork;

	cursor_copy(&body, &fork, sizeof(fork));
	parent = find(tasks, fork.parent_tid);
	child = start(tasks, fork.pid, fork.tid);
	if (!child)
		return error_nomem();
	if (parent)
		memmove(child->name, parent->name, sizeof(child->name));
	return 0;
}

static int apply_comm(struct tasks *tasks, struct cursor body)
{
	struct thread *thread;
	struct comm_body comm;

	cursor_copy(&body, &comm, sizeof(comm));
	thread = find_or_start(tasks, comm.pid, comm.tid);
	if (!thread)
		return error_nomem();
	cursor_text(body, thread->name, sizeof(thread->name));
	return 0;
}

void tasks_begin_recording(struct tasks *tasks, const char *path)
{
	idmap_free(&tasks->live);
	tasks->path = path;
}

int tasks_apply(struct tasks *tasks, const struct record *record)
{
	if (record->header.type == PERF_RECORD_FORK)
		return apply_fork(tasks, record->body);
	return record->header.type == PERF_RECORD_COMM ? apply_comm(tasks, record->body) : 0;
}

const struct thread *tasks_sampled(struct tasks *tasks, uint32_t pid, uint32_t tid)
{
	struct thread *thread = find_or_start(tasks, pid, tid);

	if (thread)
		thread->sampled = true;
	return thread;
}

void tasks_free(struct tasks *tasks)
{
	for (size_t i = 0; i < tasks->count; i++)
		free(tasks->threads[i]);
	free(tasks->threads);
	idmap_free(&tasks->live);
}
