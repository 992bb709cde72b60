// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>

#include "views/contention.h"

/* With fewer, threads that share every byte are too often seen on different ones. */
#define LEAST_SAMPLES 16
#define LEAST_OF_OTHERS 4
/* Beyond this many on a line, further instructions are not told apart. */
#define MOST_TOUCHES 256

static struct touch *get_touch(struct keyed *touches, struct line *line,
			       const struct access *access)
{
	unsigned int offset = access->place % LINE_BYTES;
	uint64_t key = key_pair(key_pair(line, access->thread), key_pair(access->object, offset));
	struct touch *touch = keyed_find(touches, key_pair(key, access->location));
	struct location *location = line->touch_count < MOST_TOUCHES ? access->location : NULL;

	touch = touch ?: keyed_get(touches, key_pair(key, location), sizeof(*touch));
	if (touch && !touch->thread) {
		*touch = (struct touch){ access->thread, location,	access->object,
					 offset,	 access->width, .next = line->touches };
		line->touches = touch;
		line->touch_count++;
		line->address = line->address ?: access->sample.address - offset;
	}
	return touch;
}

int contention_add(struct contention *contention, const struct access *access)
{
	uint64_t key = key_mix(access->space, access->place / LINE_BYTES);
	uint64_t cycles = access->kind.contended ? access->sample.latency : 0;
	struct touch *touch;
	struct line *line;

	line = access->kind.contended ? keyed_get(&contention->lines, key, sizeof(*line)) :
					keyed_find(&contention->lines, key);
	if (!line)
		return access->kind.contended ? error_nomem() : 0;
	touch = get_touch(&contention->touches, line, access);
	if (!touch)
		return error_nomem();
	tally_add(&touch->tally, access);
	tally_add(&line->tally, access);
	touch->contended_cycles += cycles;
	line->contended_cycles += cycles;
	return 1;
}

static uint64_t bytes_of(const struct touch *touch)
{
	unsigned int width = MIN(MAX(touch->width, 1), LINE_BYTES);

	return UINT64_MAX >> (LINE_BYTES - width) << touch->offset;
}

/* Those that two threads use and one writes. Where no store was sampled, any may be written. */
static uint64_t shared_bytes(const struct line *line)
{
	const struct thread *users[LINE_BYTES] = {};
	uint64_t written = 0, common = 0;

	for (const struct touch *touch = line->touches; touch; touch = touch->next) {
		written |= touch->tally.stores ? bytes_of(touch) : 0;
		for (uint64_t left = bytes_of(touch); left; left &= left - 1) {
			unsigned int byte = __builtin_ctzll(left);

			users[byte] = users[byte] ?: touch->thread;
			common |= users[byte] != touch->thread ? BIT(byte) : 0;
		}
	}
	return written ? common & written : common;
}

static void judge(struct line *line)
{
	uint64_t shared = shared_bytes(line), truly = 0, of_others = 0;
	const struct touch *touch;

	line->busiest = line->touches;
	for (touch = line->touches; touch; touch = touch->next)
		if (touch->tally.contended > line->busiest->tally.contended)
			line->busiest = touch;
	for (touch = line->touches; touch; touch = touch->next) {
		truly += bytes_of(touch) & shared ? touch->tally.contended : 0;
		of_others += touch->thread != line->busiest->thread ? touch->tally.samples : 0;
	}
	if (truly * 2 > line->tally.contended)
		line->sharing = SHARING_TRUE;
	else if (line->tally.samples >= LEAST_SAMPLES && of_others >= LEAST_OF_OTHERS)
		line->sharing = SHARING_FALSE;
}

static int by_rank(const void *a, const void *b)
{
	const struct line *first = *(struct line *const *)a, *second = *(struct line *const *)b;

	if (first->tally.contended != second->tally.contended)
		return first->tally.contended > second->tally.contended ? -1 : 1;
	return (first->address > second->address) - (first->address < second->address);
}

void contention_judge(struct contention *contention)
{
	struct keyed *lines = &contention->lines;

	for (size_t i = 0; i < lines->count; i++)
		judge(lines->items[i]);
	if (lines->count)
		qsort(lines->items, lines->count, sizeof(*lines->items), by_rank);
}

void contention_free(struct contention *contention)
{
	keyed_free(&contention->lines);
	keyed_free(&contention->touches);
}
