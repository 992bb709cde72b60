// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * alloc-dump FILE
 *
 * Prints a recording's allocation log: PID TID KIND ADDRESS SIZE [FRAME]... [OLD-ADDRESS | NAME]
 * Fails if a block begins where one lives.
 */
#include <err.h>
#include <inttypes.h>

#include "base/error.h"
#include "perfdata/reader.h"

static struct recording recording;
static struct idmap live; /* by process and address: 2 while there is a block, or else 1 */
static uint64_t overlaps;

static int see_record(void *context UNUSED, const struct record *record UNUSED)
{
	return 0;
}

static int see_alloc(void *context UNUSED, const struct alloc_event *event)
{
	static const char *const kinds[] = { "block", "free", "map", "unmap", "remap", "name" };

	if (event->kind == ALLOC_BLOCK || event->kind == ALLOC_FREE) {
		uint64_t *state = idmap_slot(&live, event->address ^ (uint64_t)event->pid << 47);

		if (!state)
			return error_nomem();
		overlaps += event->kind == ALLOC_BLOCK && *state == 2;
		*state = 1 + (event->kind == ALLOC_BLOCK);
	}
	printf("%u %u %s %" PRIx64 " %" PRIu64, event->pid, event->tid, kinds[event->kind],
	       event->address, event->size);
	for (size_t i = 0; event->stack && i < recording.stacks[event->stack].depth; i++)
		printf(" %" PRIx64, recording.stacks[event->stack].frames[i]);
	if (event->kind == ALLOC_REMAP)
		printf(" %" PRIx64, event->old_address);
	if (event->kind == ALLOC_NAME)
		printf(" %s", event->name);
	putchar('\n');
	return 0;
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "usage: alloc-dump FILE");
	if (recording_open(&recording, argv[1]) ||
	    recording_replay_allocs(&recording, see_record, see_alloc, NULL))
		errx(2, "%s", error_message());
	if (overlaps)
		errx(1, "%" PRIu64 " blocks began where one lived", overlaps);
	return 0;
}
