/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The allocation log of `record --allocs`. recording_replay_allocs() delivers its events among the
 * kernel's records, in order of time. docs/formats.md has the encoding.
 *
 * The log says nothing of fork, exec and exit, which the kernel's records tell: a child starts
 * with its parent's objects, and an exec ends them all.
 */
#ifndef PERFDATA_ALLOCS_H
#define PERFDATA_ALLOCS_H

#include <stdbool.h>
#include <stdint.h>

#define ALLOC_MAX_FRAMES 32
#define ALLOC_NAME_SIZE 128

/*
 * A beginning is timed after its call and an end before it, so that two lives of an address never
 * overlap. A beginning replaces whatever of its kind lay there. An end may name something that
 * never began; one that is older than what it names came late, and is to be ignored.
 */
enum alloc_kind {
	ALLOC_BLOCK, /* malloc and its family, new; realloc is a FREE and a BLOCK */
	ALLOC_FREE,  /* has no size */
	/* The kernel's MMAP2 comes just before, and has the device and inode of a shared one. */
	ALLOC_MAP,
	ALLOC_UNMAP, /* any range: parts of mappings, or several */
	/* After an UNMAP of the range at @old_address. The kernel sends no MMAP2 for this. */
	ALLOC_REMAP,
	/* Lies over a part of another object, until that ends. An empty name takes names away. */
	ALLOC_NAME,
	ALLOC_KINDS
};

/* Return addresses, from the allocator's caller outwards: look up each less 1. */
struct alloc_stack {
	uint32_t depth;
	uint64_t *frames;
};

struct alloc_event {
	enum alloc_kind kind;
	uint32_t pid, tid, cpu;
	uint64_t time, address, size;
	/*
	 * An index into the recording's @stacks, or 0 for none. Only one process uses it, and only
	 * while the same code lies at its addresses, so what it resolves to can be kept.
	 */
	uint32_t stack;
	uint64_t old_address;	    /* REMAP */
	char name[ALLOC_NAME_SIZE]; /* NAME */
};

typedef int alloc_visitor(void *context, const struct alloc_event *event);

static inline bool alloc_begins(enum alloc_kind kind)
{
	return kind != ALLOC_FREE && kind != ALLOC_UNMAP;
}

#endif
