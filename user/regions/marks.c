// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * This runs in the middle of the program's own code: see mk/library.mk. No branch depends on a
 * count, since the cost has to be constant.
 */
#include <cpuid.h>

#include "counters/meter_read.h"
#include "regions/recorder.h"

/* x87, SSE, AVX, AVX-512 and APX, and their size in XSAVE's standard layout. */
#define VECTOR_STATE 0x800e7
#define VECTOR_BYTES 2688

ALWAYS_INLINE uint64_t excess(uint64_t value, uint64_t base)
{
	__asm__("sub %1, %0; cmovs %2, %0" : "+&r"(value) : "rm"(base), "r"(UINT64_C(0)) : "cc");
	return value;
}

ALWAYS_INLINE uint64_t larger(uint64_t value, const uint64_t *other)
{
	__asm__("cmp %1, %0; cmovb %1, %0" : "+&r"(value) : "m"(*other) : "cc");
	return value;
}

/* @way is METER_NONE for any meter, or else the meter's own. */
ALWAYS_INLINE void begin(struct recorder *recorder, struct arena_cell *cell, int site,
			 enum meter_way way, unsigned int count)
{
	struct frame *frame = ++recorder->top;
	struct meter_reading reading;

	cell->begun++;
	frame->cell = cell;
	frame->site = site;
	if (way == METER_NONE) {
		meter_read(&recorder->meter, &reading, false);
		frame->switches = reading.switches;
		frame->start[0] = reading.ticks - recorder->debt[0];
	} else {
		frame->switches = *recorder->meter.switches;
		frame->start[0] = ticks_now() - recorder->debt[0];
		meter_read_pages(&recorder->meter, way, count, reading.counts, NULL);
	}
	UNROLLED
	for (unsigned int i = 0; i < count; i++)
		frame->start[1 + i] = reading.counts[i] - recorder->debt[1 + i];
}

ALWAYS_INLINE uint64_t settle(struct recorder *recorder, const struct frame *frame,
			      unsigned int measure, uint64_t now)
{
	uint64_t own = meter_now(now - recorder->debt[measure]);

	recorder->debt[measure] += recorder->pair[measure];
	return excess(own - frame->start[measure], recorder->floor[measure]);
}

ALWAYS_INLINE struct arena_row *tally(struct arena_cell *cell, size_t row_bytes,
				      unsigned int measure, uint64_t value)
{
	struct arena_row *row = arena_row(cell, row_bytes, histogram_index(value));

	row->bins[measure].count++;
	row->bins[measure].sum += value;
	cell->max[measure] = larger(value, &cell->max[measure]);
	return row;
}

ALWAYS_INLINE void end(struct recorder *recorder, struct frame *frame, enum meter_way way,
		       unsigned int count)
{
	struct meter *meter = &recorder->meter;
	struct meter_reading reading;
	struct arena_cell *cell;
	struct arena_row *timed;
	size_t row_bytes;

	if (way == METER_NONE) {
		meter_read(meter, &reading, true);
		frame->cell->retries += reading.retries;
	} else {
		meter_read_pages(meter, way, count, reading.counts, &frame->cell->retries);
		reading.ticks = ticks_now();
		reading.switches = *meter->switches;
	}

	cell = frame->cell;
	row_bytes = recorder->row_bytes;
	cell->missing |= meter->status->missing | meter->status->ever_missing;
	timed = tally(cell, row_bytes, 0, settle(recorder, frame, 0, reading.ticks));
	timed->switched += reading.switches != frame->switches;
	UNROLLED
	for (unsigned int i = 0; i < count; i++) {
		uint64_t value = settle(recorder, frame, 1 + i, reading.counts[i]);

		arena_sums_by_time(timed, count)[i] += value;
		tally(cell, row_bytes, 1 + i, value);
	}
	frame->cell = NULL;
	recorder->top = frame - 1;
}

#define DEFINE_MARKS(name, way, count)                                                         \
	static void begin_##name(struct recorder *recorder, struct arena_cell *cell, int site) \
	{                                                                                      \
		begin(recorder, cell, site, way, count);                                       \
	}                                                                                      \
	static void end_##name(struct recorder *recorder, struct frame *frame)                 \
	{                                                                                      \
		end(recorder, frame, way, count);                                              \
	}

#define DEFINE_FAST_MARKS(n) \
	DEFINE_MARKS(module_##n, METER_MODULE_PAGE, n) DEFINE_MARKS(perf_##n, METER_PERF_PAGES, n)
#define LIST_FAST_MARKS(n) \
	{ { begin_module_##n, end_module_##n }, { begin_perf_##n, end_perf_##n } },

DEFINE_MARKS(any, METER_NONE, recorder->meter.count)
FOR_FAST_COUNTS(DEFINE_FAST_MARKS)

void marks_choose(struct recorder *recorder)
{
	static const struct {
		typeof(recorder->begin) begin;
		typeof(recorder->end) end;
	} fast[FAST_EVENTS][2] = { FOR_FAST_COUNTS(LIST_FAST_MARKS) };
	const struct meter *meter = &recorder->meter;
	bool perf = meter->whole == METER_PERF_PAGES;

	recorder->begin = begin_any;
	recorder->end = end_any;
	if (meter->whole != METER_NONE && meter->count <= FAST_EVENTS) {
		recorder->begin = fast[meter->count - 1][perf].begin;
		recorder->end = fast[meter->count - 1][perf].end;
	}
}

static bool has_xsave(void)
{
	static unsigned int features; /* CPUID is slow in a virtual machine */
	unsigned int eax, ebx, ecx = __atomic_load_n(&features, __ATOMIC_RELAXED), edx;

	if (!ecx) {
		__cpuid(1, eax, ebx, ecx, edx);
		__atomic_store_n(&features, ecx | 1, __ATOMIC_RELAXED);
	}
	return ecx & bit_OSXSAVE;
}

/* The program has live values in the vector registers, and its stack has no known alignment. */
static __attribute__((noinline, force_align_arg_pointer)) int
call_library(int *word, const char *name, bool ending)
{
	_Alignas(64) uint64_t area[VECTOR_BYTES / sizeof(uint64_t)];
	bool xsave = has_xsave();
	int site;

	for (size_t i = 64; i < 72; i++) /* XRSTOR checks this header */
		area[i] = 0;
	if (xsave)
		__asm__ __volatile__("xsave64 %0" : "+m"(area) : "a"(VECTOR_STATE), "d"(0));
	else
		__asm__ __volatile__("fxsave64 %0" : "+m"(area));
	site = recorder_detour(word, name, ending);
	if (xsave)
		__asm__ __volatile__("xrstor64 %0" : : "m"(area), "a"(VECTOR_STATE), "d"(0));
	else
		__asm__ __volatile__("fxrstor64 %0" : : "m"(area));
	return site;
}

static __attribute__((noinline)) int call_unseen(int *word, const char *name, bool ending)
{
	struct recorder *recorder = recorder_self;
	struct meter_reading before, after;
	int site;

	if (!recorder->top)
		return call_library(word, name, ending);
	meter_read(&recorder->meter, &before, true);
	site = call_library(word, name, ending);
	meter_read(&recorder->meter, &after, false);
	recorder->debt[0] += after.ticks - before.ticks + recorder->detours[ending][0];
	for (unsigned int i = 0; i < recorder->meter.count; i++)
		recorder->debt[1 + i] +=
			after.counts[i] - before.counts[i] + recorder->detours[ending][1 + i];
	return site;
}

/* Ends in a jump, as the usual way does, so that nothing more runs after a begin's reading. */
static __attribute__((noinline)) void detour(int *word, const char *name, bool ending)
{
	struct recorder *recorder;
	int site;

	if (recorder_idle) {
		__atomic_store_n(word, SITE_IDLE, __ATOMIC_RELAXED);
		return;
	}
	site = call_unseen(word, name, ending);
	recorder = recorder_self;
	if (site == SITE_UNKNOWN)
		return;
	if (ending)
		recorder->end(recorder, recorder->top);
	else
		recorder->begin(recorder, recorder_cell(recorder, site), site);
}

void pmubench_mark_begin(int *word, const char *name)
{
	struct recorder *recorder = recorder_self;
	long site = __atomic_load_n(word, __ATOMIC_RELAXED);
	struct arena_cell *cell = recorder_cell(recorder, site);

	if (unlikely(!cell || recorder->top == &recorder->frames[ARENA_DEPTH]))
		detour(word, name, false);
	else
		recorder->begin(recorder, cell, site);
}

void pmubench_mark_end(int *word, const char *name)
{
	struct recorder *recorder = recorder_self;
	struct frame *frame = recorder->top;

	if (unlikely(!frame || frame->site != __atomic_load_n(word, __ATOMIC_RELAXED)))
		detour(word, name, true);
	else
		recorder->end(recorder, frame);
}
