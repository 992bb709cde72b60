/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The allocation log as records of the file. */
#ifndef PERFDATA_ALLOC_CODEC_H
#define PERFDATA_ALLOC_CODEC_H

#include "perfdata/allocs.h"
#include "perfdata/cursor.h"
#include "perfdata/writer.h"

#define ALLOC_EVENTS_MAGIC "PMUALLOC"
#define ALLOC_STACK_MAGIC "PMUSTACK"

/* Then @size bytes of events, all of one thread and in order of time. */
struct alloc_batch_body {
	char magic[PERFDATA_MAGIC_SIZE];
	uint32_t pid, tid;
	uint64_t first_time, last_time, size;
};

/* Then the frames. */
struct alloc_stack_body {
	char magic[PERFDATA_MAGIC_SIZE];
	uint32_t id, depth;
};

/* Gathers events into records. Zero-initialise one, and set @writer. */
struct alloc_encoder {
	struct writer *writer;
	struct alloc_batch_body body;
	uint64_t address;
	uint32_t cpu;
	uint8_t bytes[16 * 1024];
};

void alloc_encode(struct alloc_encoder *encoder, const struct alloc_event *event);
/* Due before the end of each round. */
void alloc_encoder_flush(struct alloc_encoder *encoder);
/* Ids count from 1. A stack may come up to a round after its first use. */
void alloc_write_stack(struct writer *writer, uint32_t id, const uint64_t *frames, uint32_t depth);

/* Turns @event into the next one of its batch. False: there is none, or it is damaged. */
bool alloc_decode(struct cursor *events, struct alloc_event *event);

#endif
