// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/error.h"
#include "regions/arena.h"

/* Raise the first number when a meaning changes and the header's size does not. */
#define LAYOUT (1U << 24 | sizeof(struct arena_header))
#define FILE_NAME "pmubench-regions"
#define ARENA_BYTES (UINT64_C(2) << 30)
#define HEADER_BYTES roundup(sizeof(struct arena_header), PAGE_BYTES)
/* Bins for larger values are left to be faulted in. */
#define RESIDENT_BINS histogram_index(BIT(36))

struct arena_cell *arena_cell(const struct arena *arena, size_t index)
{
	return (struct arena_cell *)((char *)arena->header + HEADER_BYTES +
				     index * arena->cell_bytes);
}

static void set_sizes(struct arena *arena, size_t events)
{
	arena->row_bytes = arena_row_bytes(events);
	arena->cell_bytes =
		roundup(sizeof(struct arena_cell) + HISTOGRAM_BINS * arena->row_bytes, PAGE_BYTES);
	arena->cell_limit = MIN(ARENA_CELLS, (ARENA_BYTES - HEADER_BYTES) / arena->cell_bytes);
}

static void init_mutex(pthread_mutex_t *mutex)
{
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
	pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
	pthread_mutex_init(mutex, &attributes);
	pthread_mutexattr_destroy(&attributes);
}

/* Programs open it through /proc, so that they inherit no descriptor. */
int arena_create(struct arena *arena, const struct source *source, const struct event_list *events,
		 bool per_thread)
{
	int fd = memfd_create(FILE_NAME, MFD_CLOEXEC);
	struct arena_header *header = MAP_FAILED;
	char path[48];

	snprintf(path, sizeof(path), "/proc/%d/fd/%d", getpid(), fd);
	if (fd >= 0 && !ftruncate(fd, ARENA_BYTES) && !setenv(ARENA_VARIABLE, path, true))
		header = mmap(NULL, ARENA_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (header == MAP_FAILED) {
		int err = error_sys("cannot reserve 2 GiB of addresses for the regions");

		close(fd);
		return err;
	}
	header->layout = LAYOUT;
	header->source = *source;
	header->events = *events;
	header->per_thread = per_thread;
	init_mutex(&header->lock);
	arena->header = header;
	set_sizes(arena, events->count);
	return fd;
}

/* The tool may be long gone, and its number another process's. */
static int open_arena(const char *path)
{
	static const char expected[] = "/memfd:" FILE_NAME;
	char target[sizeof(expected) - 1];

	if (!path || readlink(path, target, sizeof(target)) != sizeof(target) ||
	    memcmp(target, expected, sizeof(target)))
		return -1;
	return open(path, O_RDWR | O_CLOEXEC);
}

/* Cells are inaccessible until used, or mlockall() would bring them all into memory. */
bool arena_attach(struct arena *arena)
{
	int fd = open_arena(secure_getenv(ARENA_VARIABLE));
	struct arena_header *header;

	if (fd < 0)
		return false;
	header = mmap(NULL, ARENA_BYTES, PROT_NONE, MAP_SHARED, fd, 0);
	close(fd);
	if (header == MAP_FAILED || mprotect(header, HEADER_BYTES, PROT_READ | PROT_WRITE))
		return false;
	if (header->layout != LAYOUT) {
		header->misfit = true;
		munmap(header, ARENA_BYTES);
		return false;
	}
	madvise(header, ARENA_BYTES, MADV_DONTDUMP);
	__atomic_add_fetch(&header->processes, 1, __ATOMIC_RELAXED);
	arena->header = header;
	set_sizes(arena, header->events.count);
	return true;
}

/* Each change is published by its last store, so a holder's death leaves nothing to repair. */
static bool acquired(pthread_mutex_t *mutex, int outcome)
{
	return !outcome || (outcome == EOWNERDEAD && !pthread_mutex_consistent(mutex));
}

static void lock(struct arena_header *header)
{
	acquired(&header->lock, pthread_mutex_lock(&header->lock));
}

/* Returns @outcome, and if that is the first error, keeps its reason. */
static int unlock(struct arena_header *header, int outcome)
{
	if (outcome < 0 && !header->failure[0])
		snprintf(header->failure, sizeof(header->failure), "%s", error_message());
	pthread_mutex_unlock(&header->lock);
	return outcome;
}

void arena_report_failure(const struct arena *arena)
{
	lock(arena->header);
	unlock(arena->header, -EIO);
}

static int publish(uint32_t *count)
{
	return __atomic_fetch_add(count, 1, __ATOMIC_RELEASE);
}

static int find_region(struct arena_header *header, const char *name)
{
	size_t size = strlen(name) + 1;

	for (uint32_t i = 0; i < header->region_count; i++)
		if (!strcmp(name, header->names + header->regions[i].name))
			return i;
	if (header->region_count == ARENA_REGIONS ||
	    size > sizeof(header->names) - header->name_bytes)
		return error_set(
			ENOSPC, "region '%.100s' is past the limit of %d names, or %zu KiB of them",
			name, ARENA_REGIONS, sizeof(header->names) / 1024);
	memcpy(header->names + header->name_bytes, name, size);
	header->regions[header->region_count].name = header->name_bytes;
	header->name_bytes += size;
	return publish(&header->region_count);
}

int arena_find_region(const struct arena *arena, const char *name)
{
	lock(arena->header);
	return unlock(arena->header, find_region(arena->header, name));
}

/* Newest first, so that the earliest threads are the last to be mixed with others. */
static int reuse_slot(struct arena_header *header)
{
	for (uint32_t i = header->slot_count; i--;) {
		struct arena_slot *slot = &header->slots[i];

		if (acquired(&slot->held, pthread_mutex_trylock(&slot->held))) {
			slot->threads++;
			return i;
		}
	}
	return -ENOENT;
}

static int claim_slot(const struct arena *arena)
{
	struct arena_header *header = arena->header;
	bool apart = header->per_thread && header->slot_count < ARENA_SLOTS / 4 &&
		     header->cell_count < arena->cell_limit / 2;
	int index = apart ? -ENOENT : reuse_slot(header);
	struct arena_slot *slot;

	if (index >= 0)
		return index;
	if (header->slot_count == ARENA_SLOTS)
		return error_set(ENOSPC, "over %d threads were in regions at once", ARENA_SLOTS);
	slot = &header->slots[header->slot_count];
	*slot = (struct arena_slot){ .threads = 1, .pid = getpid(), .tid = gettid() };
	prctl(PR_GET_NAME, slot->name);
	init_mutex(&slot->held);
	/* It is free. To ThreadSanitizer, waiting for it would invert the order of the locks. */
	acquired(&slot->held, pthread_mutex_trylock(&slot->held));
	return publish(&header->slot_count);
}

int arena_claim_slot(const struct arena *arena)
{
	lock(arena->header);
	return unlock(arena->header, claim_slot(arena));
}

void arena_release_slot(const struct arena *arena, int slot)
{
	pthread_mutex_unlock(&arena->header->slots[slot].held);
}

static int find_cell(const struct arena *arena, int slot, int region)
{
	struct arena_header *header = arena->header;

	for (uint32_t i = 0; i < header->cell_count; i++)
		if (header->owners[i].slot == slot && header->owners[i].region == region)
			return i;
	if (header->cell_count == arena->cell_limit)
		return error_set(ENOSPC, "threads times regions is past the limit of %zu",
				 arena->cell_limit);
	header->owners[header->cell_count] = (struct arena_owner){ slot, region };
	return publish(&header->cell_count);
}

struct arena_cell *arena_find_cell(const struct arena *arena, int slot, int region)
{
	struct arena_cell *cell;
	int index;

	lock(arena->header);
	index = unlock(arena->header, find_cell(arena, slot, region));
	if (index < 0)
		return NULL;
	cell = arena_cell(arena, index);
	if (mprotect(cell, arena->cell_bytes, PROT_READ | PROT_WRITE)) {
		error_record(ERROR_SYSTEM, "cannot map memory for a region");
		arena_report_failure(arena);
		return NULL;
	}
	/* Later, these page faults would count in the enclosing region, and blur its tail. */
	madvise(cell, RESIDENT_BINS * arena->row_bytes, MADV_POPULATE_WRITE);
	return cell;
}
