// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <inttypes.h>
#include <numaif.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <unistd.h>

#include "base/error.h"
#include "base/sysfile.h"
#include "place/live.h"

#define BATCH 512
/* In /proc/PID/stat, after the state. */
#define FIELDS_BEFORE_START 18

/* In CLOCK_MONOTONIC; too early by the time that the machine has slept since. 0 if it has ended. */
static uint64_t start_time(const struct plan_thread *thread)
{
	char path[64], text[1024], state;
	uint64_t ticks, slept, start;
	struct timespec boot;
	const char *at;

	snprintf(path, sizeof(path), "/proc/%u/task/%u/stat", thread->pid, thread->tid);
	at = sysfile_read(path, text, sizeof(text)) ? NULL : strrchr(text, ')');
	if (!at || sscanf(at, ") %c", &state) != 1 || state == 'Z')
		return 0;
	for (int i = 0; at && i < FIELDS_BEFORE_START + 2; i++)
		at = strchr(at + 1, ' ');
	if (!at || sscanf(at, "%" SCNu64, &ticks) != 1)
		return 0;
	slept = -monotonic_ns();
	clock_gettime(CLOCK_BOOTTIME, &boot);
	slept += boot.tv_sec * NSEC_PER_SEC + boot.tv_nsec;
	start = ticks * (NSEC_PER_SEC / sysconf(_SC_CLK_TCK));
	return start > slept ? start - slept : 1;
}

bool live_find(struct plan_thread *thread, uint64_t time)
{
	uint64_t start = start_time(thread);
	struct cpulist allowed = {};

	if (!start || start > time ||
	    syscall(SYS_sched_getaffinity, thread->tid, sizeof(allowed), &allowed) < 0)
		return false;
	thread->allowed = allowed;
	return true;
}

static int refused(const char *action, uint32_t id)
{
	if (errno == EPERM)
		return error_set(EPERM, "no permission to %s %u: run as its owner, or as root",
				 action, id);
	return errno == ESRCH ? 0 : error_sys("cannot %s %u", action, id);
}

int live_pin(const struct plan_thread *thread, bool *done)
{
	*done = !syscall(SYS_sched_setaffinity, thread->tid, sizeof(thread->cpus), &thread->cpus);
	return *done ? 0 : refused("pin thread", thread->tid);
}

static long ask(const struct plan_move *move, size_t count, const uint64_t *addresses,
		const int *nodes, int *status)
{
	return syscall(SYS_move_pages, move->pid, count, addresses, nodes, status, MPOL_MF_MOVE);
}

/* What moved is counted by looking, as a page can be busy and a huge page moves as one. */
static int move_batch(const struct plan_move *move, uint64_t start, struct moved_pages *pages)
{
	int nodes[BATCH], before[BATCH], status[BATCH] = {}, after[BATCH];
	uint64_t addresses[BATCH];
	size_t count = 0;
	int why = EBUSY;

	for (; count < BATCH && start < move->end; start += PAGE_SIZE) {
		nodes[count] = move->to;
		addresses[count++] = start;
	}
	if (ask(move, count, addresses, NULL, before))
		return refused("move the pages of process", move->pid);
	if (ask(move, count, addresses, nodes, status) < 0)
		why = errno;
	if (ask(move, count, addresses, NULL, after))
		return refused("move the pages of process", move->pid);
	for (size_t i = 0; i < count; i++) {
		if (before[i] < 0 || before[i] == nodes[i] || after[i] < 0)
			continue;
		pages->moved += after[i] == nodes[i];
		pages->stayed += after[i] != nodes[i];
		if (after[i] != nodes[i])
			pages->why = status[i] < 0 ? -status[i] : why;
	}
	return 0;
}

int live_move(const struct plan_move *move, struct moved_pages *pages)
{
	int err = 0;

	for (uint64_t start = move->start; start < move->end && !err; start += BATCH * PAGE_SIZE)
		err = move_batch(move, start, pages);
	return err;
}
