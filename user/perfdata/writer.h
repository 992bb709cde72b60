/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Writes a recording so that, wherever it is cut, what came before can be read. */
#ifndef PERFDATA_WRITER_H
#define PERFDATA_WRITER_H

#include "perfdata/features.h"

/* Room for the largest record, and small enough to stay in the cache. */
#define WRITER_BUFFER_WORDS (8 * 1024)

/* Who, when and where: what ends each record that is no sample. */
struct record_origin {
	uint32_t pid, tid, cpu;
	uint64_t time;
};

struct writer {
	int fd;
	const char *path; /* for messages */
	int err;	  /* of the first write that failed; nothing is written after it */
	struct file_header header;
	struct own_header own;
	struct file_section features[FEATURE_LIMIT];
	size_t feature_count;
	uint64_t sample_type;
	uint64_t round_start; /* the data's size when the round began */
	size_t used;
	uint64_t buffer[WRITER_BUFFER_WORDS];
};

/* The events must have sample_id_all with TID, TIME and CPU; several, with IDENTIFIER too. */
int writer_begin(struct writer *writer, int fd, const char *path, const struct preamble *preamble);
void writer_flush(struct writer *writer);
/* A record of our own making: @body, then @name if not NULL, then @origin. */
void writer_record(struct writer *writer, struct perf_event_header header, const void *body,
		   size_t size, const char *name, const struct record_origin *origin);
void writer_comm(struct writer *writer, const struct record_origin *origin, const char *name);
void writer_lost(struct writer *writer, const struct record_origin *origin, uint64_t samples);
/* To be called when every buffer of the kernel's has been emptied once more. */
int writer_end_round(struct writer *writer);
/* Leaves the descriptor open. */
int writer_finish(struct writer *writer, const json_t *statistics);

/* Room for a record, whose size is a multiple of 8. A failure shows at the end of the round. */
static inline void *writer_reserve(struct writer *writer, size_t size)
{
	size_t words = size / sizeof(uint64_t);

	if (writer->used + words > WRITER_BUFFER_WORDS)
		writer_flush(writer);
	writer->used += words;
	return &writer->buffer[writer->used - words];
}

static inline void writer_unreserve(struct writer *writer, size_t size)
{
	writer->used -= size / sizeof(uint64_t);
}

#endif
