// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <string.h>
#include <sys/mman.h>

#include "base/error.h"
#include "pmubench.h"
#include "regions/recorder.h"

static struct recorder nobody;
_Thread_local struct recorder *recorder_self = &nobody;
bool recorder_idle;

static struct arena arena;
static pthread_key_t exit_key;
/* In a detour, which can come back here through an instrumented malloc(); or past hope. */
static _Thread_local bool busy, failed;

static void leave(void *memory)
{
	struct recorder *recorder = memory;

	recorder_self = &nobody;
	if (recorder->top)
		arena_release_slot(&arena, recorder->slot);
	meter_close(&recorder->meter);
	munmap(recorder, sizeof(*recorder));
}

static void attach_once(void)
{
	int saved = errno;

	recorder_idle = !arena_attach(&arena) || pthread_key_create(&exit_key, leave);
	errno = saved;
}

/* Early, before the program can clear its environment or drop privileges. A mark may be earlier. */
static __attribute__((constructor)) void attach(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, attach_once);
}

/* For dlclose() of a plug-in that has the static library in it. */
static __attribute__((destructor)) void detach(void)
{
	if (!recorder_idle)
		pthread_key_delete(exit_key);
}

/* The trials' names are known by their addresses. The last two take the detour every time. */
static const char outer_name[] = "outer", inner_name[] = "inner";
static const char outer_detour[] = "outer, slowly", inner_detour[] = "inner, slowly";

static int trial_site(int *word, const char *name)
{
	int site = SITE_UNKNOWN;

	if (name == outer_name || name == outer_detour)
		site = SITE_TRIAL_OUTER;
	if (name == inner_name || name == inner_detour)
		site = SITE_TRIAL_INNER;
	if (name == outer_name || name == inner_name)
		__atomic_store_n(word, site, __ATOMIC_RELAXED);
	return site;
}

static void try_floor(void)
{
	PMUBENCH_BEGIN(outer_name);
	PMUBENCH_END(outer_name);
}

static void try_end_detour(void)
{
	PMUBENCH_BEGIN(outer_name);
	PMUBENCH_END(outer_detour);
}

static void try_pair(void)
{
	PMUBENCH_BEGIN(outer_name);
	PMUBENCH_BEGIN(inner_name);
	PMUBENCH_END(inner_name);
	PMUBENCH_END(outer_name);
}

static void try_begin_detour(void)
{
	PMUBENCH_BEGIN(outer_name);
	PMUBENCH_BEGIN(inner_detour);
	PMUBENCH_END(inner_name);
	PMUBENCH_END(outer_name);
}

/* Sets @costs to what the outer region of @trial sees beyond the costs that are known already. */
static void measure(struct recorder *recorder, void (*trial)(void), uint64_t *costs)
{
	struct arena_cell *outer = recorder_cell(recorder, SITE_TRIAL_OUTER);
	size_t measures = 1 + recorder->meter.count;

	for (size_t try = 0; try < METER_TRIES; try++) {
		memset(outer->max, 0, sizeof(outer->max));
		trial();
		for (size_t m = 0; m < measures; m++)
			recorder->tries[m][try] = outer->max[m];
	}
	for (size_t m = 0; m < measures; m++)
		costs[m] = meter_cost(recorder->tries[m]);
}

/* While row_bytes is 0, a cell needs only one row. */
static void calibrate(struct recorder *recorder)
{
	union {
		struct arena_cell cell;
		char bytes[sizeof(struct arena_cell) + sizeof(uint64_t) * 3 * ARENA_MEASURES];
	} outer = { .bytes = {} }, inner = { .bytes = {} };

	recorder_cell(recorder, SITE_TRIAL_OUTER) = &outer.cell;
	recorder_cell(recorder, SITE_TRIAL_INNER) = &inner.cell;
	measure(recorder, try_floor, recorder->floor);
	measure(recorder, try_end_detour, recorder->detours[true]);
	measure(recorder, try_pair, recorder->pair);
	measure(recorder, try_begin_detour, recorder->detours[false]);
	recorder_cell(recorder, SITE_TRIAL_OUTER) = NULL;
	recorder_cell(recorder, SITE_TRIAL_INNER) = NULL;
	recorder->row_bytes = arena.row_bytes;
}

static int set_up(void)
{
	struct recorder *recorder = recorder_self;
	int err;

	if (recorder == &nobody) {
		recorder = meter_memory(sizeof(*recorder), offsetof(struct recorder, frames));
		if (!recorder)
			return -ENOMEM;
		recorder_self = recorder;
		pthread_setspecific(exit_key, recorder);
	}
	/* After a fork, the regions that were open are the parent's to count. */
	for (size_t i = 1; i <= ARENA_DEPTH && recorder->frames[i].cell; i++)
		recorder->inherited[recorder->frames[i].site]++;
	memset(recorder->frames, 0, sizeof(recorder->frames));
	meter_close_files(recorder->files);

	err = meter_open(&recorder->meter, &arena.header->source, &arena.header->events);
	if (err)
		return err;
	memcpy(recorder->files, recorder->meter.files, sizeof(recorder->files));
	recorder->slot = arena_claim_slot(&arena);
	if (recorder->slot < 0)
		return recorder->slot;
	marks_choose(recorder);
	recorder->frames[0].site = SITE_NEVER;
	recorder->top = recorder->frames;
	calibrate(recorder);
	return 0;
}

static struct arena_region *region_of(int site)
{
	return &arena.header->regions[site - SITE_FIRST];
}

/* The likely cause is a begin that has no end, so the oldest frames are worth least. */
static void make_room(struct recorder *recorder)
{
	struct frame *first = &recorder->frames[1];
	size_t half = ARENA_DEPTH / 2;

	memcpy(first, first + half, half * sizeof(*first));
	memset(first + half, 0, half * sizeof(*first));
	recorder->top -= half;
}

static bool prepare_begin(struct recorder *recorder, int site)
{
	if (!failed && !recorder_cell(recorder, site) && !recorder->refused[site]) {
		recorder_cell(recorder, site) =
			arena_find_cell(&arena, recorder->slot, site - SITE_FIRST);
		recorder->refused[site] = !recorder_cell(recorder, site);
	}
	if (!recorder_cell(recorder, site)) {
		__atomic_add_fetch(&region_of(site)->unmeasured, 1, __ATOMIC_RELAXED);
		return false;
	}
	if (recorder->top == &recorder->frames[ARENA_DEPTH])
		make_room(recorder);
	return true;
}

/* Regions still open inside this one are given up: the tool finds their begins without a call. */
static bool prepare_end(struct recorder *recorder, int site)
{
	struct frame *frame = recorder->top;

	if (failed || recorder->refused[site])
		return false;
	while (frame > recorder->frames && frame->site != site)
		frame--;
	if (frame > recorder->frames) {
		while (recorder->top > frame)
			(recorder->top--)->cell = NULL;
		return true;
	}
	if (recorder->inherited[site])
		recorder->inherited[site]--;
	else
		__atomic_add_fetch(&region_of(site)->stray_ends, 1, __ATOMIC_RELAXED);
	return false;
}

static int site_of(int *word, const char *name)
{
	int site = __atomic_load_n(word, __ATOMIC_RELAXED), region;

	attach();
	if (site != SITE_UNKNOWN)
		return site;
	region = recorder_idle ? -ENOENT : arena_find_region(&arena, name);
	site = region < 0 ? SITE_IDLE : SITE_FIRST + region;
	__atomic_store_n(word, site, __ATOMIC_RELAXED);
	return site;
}

static int prepare(int *word, const char *name, bool ending)
{
	int site = site_of(word, name);

	if (site == SITE_IDLE)
		return SITE_UNKNOWN;
	if (!failed && !recorder_self->top && set_up()) {
		arena_report_failure(&arena);
		failed = true;
	}
	return (ending ? prepare_end : prepare_begin)(recorder_self, site) ? site : SITE_UNKNOWN;
}

int recorder_detour(int *word, const char *name, bool ending)
{
	int saved = errno, site, cancel;

	if (busy)
		return trial_site(word, name);
	busy = true;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel);
	site = prepare(word, name, ending);
	pthread_setcancelstate(cancel, NULL);
	busy = false;
	errno = saved;
	return site;
}
