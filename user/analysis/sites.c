// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>

#include "analysis/sites.h"
#include "base/util.h"

#define MAX_INLINED 48
#define NAME_SIZE 1024

/* Nobody's fix lies in these: the site is the call that led into them. */
static const char *const runtime[] = {
	"libc.so*",	 "libc-2.*",	    "libstdc++.so*",   "libc++.so*",
	"std::*",	 "__gnu_cxx::*",    "alloc::*",	       "__rust_*",
	"operator new*", "*/include/c++/*", "libgfortran.so*",
};

struct search {
	struct sites *sites;
	enum object_kind kind;
	bool skips;
	const struct site *found;
};

bool name_matches(const char *pattern, const char *name)
{
	return name && (!strcmp(pattern, name) || !fnmatch(pattern, name, 0));
}

const char *object_kind_name(enum object_kind kind)
{
	static const char *const names[] = {
		[OBJECT_BLOCK] = "heap",      [OBJECT_NAMED] = "named",
		[OBJECT_GLOBAL] = "global",   [OBJECT_STACK] = "stack",
		[OBJECT_MAPPING] = "mapping", [OBJECT_KERNEL] = "kernel",
		[OBJECT_UNKNOWN] = "unknown",
	};

	return names[kind];
}

static const struct site *get_site(struct sites *sites, struct site wanted)
{
	struct site *site;

	wanted.name = keyed_text(&sites->code->texts, wanted.name);
	if (!wanted.name)
		return NULL;
	site = keyed_get(&sites->all, key_pair(key_pair(wanted.name, wanted.line), wanted.kind),
			 sizeof(*site));
	if (site)
		*site = wanted;
	return site;
}

const struct site *site_named(struct sites *sites, enum object_kind kind, const char *name)
{
	return get_site(sites, (struct site){ .name = name, .kind = kind });
}

int call_frames(struct location *call, frame_visitor *visit, void *context)
{
	struct source_frame frames[MAX_INLINED];
	size_t count = image_frames(call->image, call->offset, frames, ARRAY_SIZE(frames));
	int stop = 0;

	for (size_t i = 0; i < count && !stop; i++) {
		const char *inlined = frames[i].function;
		char *plain = inlined ? symbol_demangle(inlined) : NULL;

		stop = visit(context, call,
			     plain	     ?:
				     inlined ?:
					       symbol_name(location_function(call)),
			     &frames[i]);
		free(plain);
	}
	return stop;
}

static bool is_skipped(const struct search *search, const char *name)
{
	const struct sites *sites = search->sites;
	bool skipped = false;

	for (size_t i = 0; i < ARRAY_SIZE(runtime); i++)
		skipped |= name_matches(runtime[i], name);
	for (size_t i = 0; i < sites->skipped_count; i++)
		skipped |= name_matches(sites->skipped[i], name);
	return skipped && search->skips;
}

static int try_frame(void *context, struct location *call, const char *function,
		     const struct source_frame *frame)
{
	struct search *search = context;
	struct keyed *texts = &search->sites->code->texts;
	char name[NAME_SIZE], line[PATH_MAX];
	uint64_t address;

	if (is_skipped(search, function) || is_skipped(search, frame->file) ||
	    (frame->file && is_skipped(search, short_path(frame->file))))
		return 0;
	if (frame->file) {
		snprintf(line, sizeof(line), "%s:%d", frame->file, frame->line);
		snprintf(name, sizeof(name), "%.700s (%.255s)", function, short_path(line));
	} else if (location_is_resolved(call) &&
		   image_address(call->image, call->offset, &address)) {
		snprintf(name, sizeof(name), "%.700s+%#" PRIx64, function,
			 address + 1 - call->function->start);
	} else {
		function = short_path(call->image->path);
		snprintf(name, sizeof(name), "%s+%#" PRIx64, function, call->offset + 1);
	}
	search->found =
		get_site(search->sites, (struct site){ name, keyed_text(texts, function),
						       frame->file ? keyed_text(texts, line) : NULL,
						       search->kind });
	return 1;
}

static bool try_stack(struct search *search, const struct call_stack *stack)
{
	for (size_t i = 0; i < stack->depth; i++)
		if (!is_skipped(search, short_path(stack->calls[i]->image->path)) &&
		    call_frames(stack->calls[i], try_frame, search))
			return true;
	return false;
}

const struct site *site_of_stack(struct sites *sites, enum object_kind kind,
				 struct call_stack *stack)
{
	struct search search = { sites, kind, .skips = true };

	if (!stack)
		return site_named(sites, kind, "[no call stack]");
	if (stack->site)
		return stack->site;
	if (!try_stack(&search, stack)) {
		search.skips = false;
		try_stack(&search, stack);
	}
	return stack->site = search.found;
}
