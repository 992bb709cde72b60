/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* From an instruction's address to its image, function and source line. */
#ifndef ANALYSIS_CODE_H
#define ANALYSIS_CODE_H

#include "analysis/tasks.h"
#include "base/keyed.h"
#include "symbols/image.h"

/* An instruction, wherever its image was loaded. */
struct location {
	struct image *image;
	uint64_t offset;
	struct symbol *function; /* see location_function() */
	const char *line;	 /* see code_line() */
};

#define CODE_CACHE_SIZE 32768

/* Zero-initialise one to begin. Images and locations are shared by all recordings. */
struct code {
	struct symbol_paths paths;
	struct keyed texts, images, locations;
	struct image nowhere;
	/* Of the current recording. */
	struct keyed build_ids; /* by the path's text */
	struct image *kernel;
	bool ran_here;
	struct {
		uint64_t ip, version;
		struct location *location;
	} cache[CODE_CACHE_SIZE];
};

int code_begin_recording(struct code *code, const struct recording *recording);
/* @path is from keyed_text(). Without @id, the recording's table of them is asked. */
struct image *code_image(struct code *code, const char *path, const struct build_id *id);
int code_set_kernel(struct code *code, uint64_t text, const struct build_id *id);
struct location *code_search(struct code *code, struct process *process, uint64_t ip);
/* "/src/file.c:12", or "" if it is not known. Equal lines are one pointer. NULL without memory. */
const char *code_line(struct code *code, struct location *location);
void code_free(struct code *code);

static inline size_t code_slot(uint64_t ip)
{
	return (ip ^ ip >> 14) % CODE_CACHE_SIZE;
}

/* A hint that code_locate() will be asked for @ip. */
static inline void code_expect(const struct code *code, uint64_t ip)
{
	__builtin_prefetch(&code->cache[code_slot(ip)]);
}

/* NULL without memory. */
static inline struct location *code_locate(struct code *code, struct process *process, uint64_t ip)
{
	size_t i = code_slot(ip);

	if (code->cache[i].ip != ip || code->cache[i].version != process->code_version) {
		code->cache[i].ip = ip;
		code->cache[i].version = process->code_version;
		code->cache[i].location = code_search(code, process, ip);
	}
	return code->cache[i].location;
}

static inline struct symbol *location_function(struct location *location)
{
	if (!location->function)
		location->function = image_function(location->image, location->offset);
	return location->function;
}

static inline bool location_is_resolved(struct location *location)
{
	return location_function(location) != &location->image->unknown;
}

/* The last part of a path; the whole of a name such as "[anon]". */
const char *short_path(const char *path);

#endif
