// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "record/scope.h"

/* CPUs are drained in turn, so an exit can be seen before its fork. */
static void hear_of(struct scope *scope, uint32_t tid, uint64_t time, bool lives)
{
	uint64_t *news;

	if (!scope->by_thread)
		return;
	news = idmap_slot(&scope->threads, tid);
	if (news)
		*news = MAX(*news, time << 1 | lives);
	scope->failed |= !news;
}

void scope_add_thread(struct scope *scope, uint32_t tid)
{
	hear_of(scope, tid, 0, true);
}

void scope_count_program(struct scope *scope, const char *name, int change)
{
	json_int_t count = json_integer_value(json_object_get(scope->programs, name));

	if (scope->programs &&
	    json_object_set_new_nocheck(scope->programs, name, json_integer(count + change)))
		scope->failed = true;
}

bool scope_see(struct scope *scope, const struct perf_event_header *record, size_t trailer_words)
{
	const uint64_t *trailer = (const uint64_t *)record + record->size / 8 - trailer_words;
	const struct fork_body *task = (const void *)(record + 1);
	const struct comm_body *comm = (const void *)(record + 1);
	uint32_t pid = trailer[0];
	uint64_t time = trailer[1];

	if (record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT)
		hear_of(scope, task->tid, time, record->type == PERF_RECORD_FORK);
	if (record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC) {
		/* A thread that executes takes over the id of its leader, which has just ended. */
		hear_of(scope, comm->tid, time, true);
		scope_count_program(scope, (const char *)(comm + 1), 1);
		if (pid == scope->command)
			scope->exec_time = MIN(scope->exec_time, time);
	}
	return pid != scope->recorder;
}

bool scope_has(const struct scope *scope, uint32_t pid, uint32_t tid, uint64_t time)
{
	uint64_t news;

	if (pid == scope->recorder || (pid == scope->command && scope_is_launching(scope, time)))
		return false;
	if (!scope->by_thread)
		return true;
	news = idmap_get(&scope->threads, tid);
	return news & 1 || time < news >> 1;
}

void scope_free(struct scope *scope)
{
	idmap_free(&scope->threads);
	json_decref(scope->programs);
}
