/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Where objects come from: the line that allocated them, or else what they are. */
#ifndef ANALYSIS_SITES_H
#define ANALYSIS_SITES_H

#include "analysis/code.h"

struct site {
	const char *name; /* "make_table (table.c:12)", "counters", "[stack]" */
	/* Of a call; else NULL. The line is as code_line() gives it. */
	const char *function, *line;
	enum object_kind kind;
};

struct call_stack {
	const struct site *site; /* once an object of it has been sampled */
	size_t depth;
	struct location *calls[];
};

/* Zero-initialise one, and set @code. */
struct sites {
	struct code *code;
	char *const *skipped; /* patterns of frames that are no site */
	size_t skipped_count;
	struct keyed all;
};

/* These two give NULL without memory. */
const struct site *site_named(struct sites *sites, enum object_kind kind, const char *name);
const struct site *site_of_stack(struct sites *sites, enum object_kind kind,
				 struct call_stack *stack);

/* A call, with each that was inlined around it. Stops at, and returns, the first non-zero. */
typedef int frame_visitor(void *context, struct location *call, const char *function,
			  const struct source_frame *frame);
int call_frames(struct location *call, frame_visitor *visit, void *context);

/* A shell pattern, or the very text: "operator[]" is both. */
bool name_matches(const char *pattern, const char *name);
const char *object_kind_name(enum object_kind kind);

#endif
