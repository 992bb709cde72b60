// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The view "pages": hot pages, zones of neighbouring pages, and pages that changed node. */
#include <inttypes.h>

#include "base/array.h"
#include "base/units.h"
#include "views/ranking.h"

#define PAGE_SHIFT 12
/* Neighbours share an entry of the table, which then stays in the cache. */
#define BLOCK_PAGES 16
#define DEFAULT_ZONE_GAP BIT(20)

struct page {
	uint64_t cycles;
	uint32_t samples, local, remote;
	uint32_t object; /* the id of its last sample's */
	uint16_t node, migrations;
};

struct block {
	uint64_t first_page;
	uint64_t address; /* of the first page, in the process that came first */
	uint32_t pid;
	struct page pages[BLOCK_PAGES];
};

struct space {
	struct keyed blocks;
	const struct process *process; /* whose end is the space's; or NULL */
};

/* A page, or a zone. */
struct stretch {
	struct page busiest;
	uint32_t pid;
	uint64_t start, end, pages;
	uint64_t samples, cycles, local, remote;
};

/* The best of all that are offered, in about twice the room of those that are shown. */
struct best {
	const struct report *report;
	struct stretch *items;
	size_t count, offered;
	struct stretch worst; /* of those that were kept */
};

struct pages {
	struct keyed spaces;
	size_t first_open; /* among the spaces, which are sorted for this */
	size_t opened;	   /* since the last sweep */
	struct best hot, zones, migrated;
	bool physical;
};

static int by_rank(const void *a, const void *b, void *context)
{
	const struct stretch *first = a, *second = b;
	const struct best *best = context;

	if (best->report->options->by_cycles && first->cycles != second->cycles)
		return first->cycles > second->cycles ? -1 : 1;
	if (first->samples != second->samples)
		return first->samples > second->samples ? -1 : 1;
	return (first->start > second->start) - (first->start < second->start);
}

static void keep_best(struct best *best)
{
	if (!best->count)
		return;
	qsort_r(best->items, best->count, sizeof(*best->items), by_rank, best);
	best->count = MIN(best->count, best->report->limit);
	best->worst = best->items[best->count - 1];
}

static int offer(struct best *best, const struct stretch *stretch)
{
	if (!stretch->samples)
		return 0;
	best->offered++;
	if (best->worst.samples && by_rank(stretch, &best->worst, best) >= 0)
		return 0;
	if (best->count / 2 > best->report->limit)
		keep_best(best);
	return array_append(best->items, best->count, *stretch);
}

static int by_place(const void *a, const void *b)
{
	const struct block *first = *(struct block *const *)a, *second = *(struct block *const *)b;

	return first->first_page < second->first_page ? -1 : 1;
}

/* Adds @page to @zone, or offers the zone and begins another. */
static int extend(struct stretch *zone, const struct stretch *page, struct best *zones)
{
	uint64_t gap = zones->report->options->zone_gap ?: DEFAULT_ZONE_GAP;
	int err;

	if (!zone->samples || page->start - zone->end >= gap) {
		err = offer(zones, zone);
		*zone = *page;
		return err;
	}
	zone->end = page->end;
	zone->pages++;
	zone->samples += page->samples;
	zone->cycles += page->cycles;
	zone->local += page->local;
	zone->remote += page->remote;
	if (page->samples > zone->busiest.samples)
		zone->busiest = page->busiest;
	return 0;
}

/* Offers the pages and zones of @space, and frees them. */
static int close_space(struct pages *pages, struct space *space)
{
	struct keyed *blocks = &space->blocks;
	struct stretch zone = {};
	int err = 0;

	if (blocks->count)
		qsort(blocks->items, blocks->count, sizeof(*blocks->items), by_place);
	for (size_t i = 0; i < blocks->count * BLOCK_PAGES && !err; i++) {
		const struct block *block = blocks->items[i / BLOCK_PAGES];
		const struct page *page = &block->pages[i % BLOCK_PAGES];
		uint64_t start = block->address + (i % BLOCK_PAGES << PAGE_SHIFT);
		struct stretch one = {
			*page,	     block->pid,    start,	  start + BIT(PAGE_SHIFT),
			1,	     page->samples, page->cycles, page->local,
			page->remote
		};

		if (!page->samples)
			continue;
		err = offer(&pages->hot, &one) ?: extend(&zone, &one, &pages->zones);
		if (!err && page->migrations)
			err = offer(&pages->migrated, &one);
	}
	keyed_free(blocks);
	return err ?: offer(&pages->zones, &zone);
}

/* So that memory follows the processes that live. The more of them, the rarer the sweeps. */
static int sweep(struct pages *pages)
{
	void **spaces = pages->spaces.items;
	int err = 0;

	if (++pages->opened * 2 < pages->spaces.count - pages->first_open)
		return 0;
	pages->opened = 0;
	for (size_t i = pages->first_open; i < pages->spaces.count && !err; i++) {
		struct space *space = spaces[i];

		if (!space->process || space->process->layers)
			continue;
		err = close_space(pages, space);
		spaces[i] = spaces[pages->first_open];
		spaces[pages->first_open++] = space;
	}
	return err;
}

static struct space *get_space(struct pages *pages, const struct access *access)
{
	const struct process *process = access->thread->process;
	uint64_t key = pages->physical ? (uintptr_t)access->thread->path : access->space;
	struct space *space = keyed_find(&pages->spaces, key);

	if (space)
		return space;
	space = sweep(pages) ? NULL : keyed_add(&pages->spaces, key, sizeof(*space));
	if (space && key == process->number)
		space->process = process;
	return space;
}

static void count(struct page *page, const struct access *access)
{
	/* With another object, the address may have another page. */
	if (page->object != access->object->id)
		page->node = NODE_UNKNOWN;
	if (access->memory_node < NODE_LIMIT) {
		page->migrations += (page->node != access->memory_node) &
				    (page->node < NODE_LIMIT) & (page->migrations < UINT16_MAX);
		page->node = access->memory_node;
	}
	page->object = access->object->id;
	page->samples++;
	page->cycles += access->sample.latency;
	page->local += access->locality == LOCALITY_LOCAL;
	page->remote += access->locality == LOCALITY_REMOTE;
}

static int add(void *state, const struct access *access)
{
	struct pages *pages = state;
	uint64_t address = pages->physical ? access->sample.physical : access->sample.address,
		 number;
	struct space *space;
	struct block *block;

	if (!address || !access->object)
		return 0;
	number = (pages->physical ? address : access->place) >> PAGE_SHIFT;
	space = get_space(pages, access);
	block = space ? keyed_get(&space->blocks, number / BLOCK_PAGES, sizeof(*block)) : NULL;
	if (!block)
		return error_nomem();
	if (!block->address) {
		block->first_page = number - number % BLOCK_PAGES;
		block->address = ((address >> PAGE_SHIFT) - number % BLOCK_PAGES) << PAGE_SHIFT;
		block->pid = access->thread->pid;
	}
	count(&block->pages[number % BLOCK_PAGES], access);
	return 0;
}

static int begin(void *state, const struct report *report)
{
	struct pages *pages = state;

	pages->physical = report->options->physical;
	pages->hot.report = pages->zones.report = pages->migrated.report = report;
	return 0;
}

static json_t *make_row(const struct stretch *stretch, bool is_zone, const struct report *report)
{
	const struct page *page = &stretch->busiest;
	const struct object *object = report->stream->memory.objects.items[page->object - 1];
	struct tally tally = { stretch->samples, stretch->cycles, .local = stretch->local,
			       .remote = stretch->remote };
	json_t *row = json_pack("{s:o, s:o, s:o, s:o}", "name", value_address(stretch->start),
				"pid", value_count(stretch->pid), "object", value_count(object->id),
				"site", value_text(object->site->name));

	row = row_join(row, ranking_row(&tally, report));
	if (is_zone)
		return row_join(row,
				json_pack("{s:o, s:o, s:o}", "end", value_address(stretch->end),
					  "bytes", value_count(stretch->end - stretch->start),
					  "pages", value_count(stretch->pages)));
	return row_join(row,
			json_pack("{s:o, s:o}", "node",
				  page->node < NODE_LIMIT ? value_count(page->node) : json_null(),
				  "migrations", value_if(report, TELLS_NODES, page->migrations)));
}

static void add_table(struct best *best, const char *key, const char *title, const char *plural,
		      struct column own, struct result *result)
{
	const struct report *report = best->report;
	struct table *table = result_table(result, key, title);

	keep_best(best);
	report_shown(report, result, best->offered, plural);
	table_column(table, "name", "Address", UNIT_NONE);
	table_columns(table, &own, 1);
	ranking_columns(table, report);
	table_column(table, "object", "Object", UNIT_NONE);
	table_column(table, "pid", NULL, UNIT_NONE);
	table_column(table, "site", NULL, UNIT_NONE);
	for (size_t i = 0; i < best->count; i++)
		table_row(table, make_row(&best->items[i], own.unit == UNIT_BYTES, report));
}

static int finish(void *state, const struct report *report, struct result *result)
{
	struct pages *pages = state;
	int err =
		stream_require(report->stream, "--physical", pages->physical ? TELLS_PHYSICAL : 0);

	for (size_t i = 0; i < pages->spaces.count && !err; i++)
		err = close_space(pages, pages->spaces.items[i]);
	result_fact(result, "pages", "Pages", UNIT_COUNT, value_count(pages->hot.offered));
	result_fact(result, "migrated_pages", pages->physical ? NULL : "Migrated", UNIT_COUNT,
		    pages->physical ? json_null() :
				      value_if(report, TELLS_NODES, pages->migrated.offered));
	add_table(&pages->hot, report->key,
		  pages->physical ? "Physical pages of 4 KiB" : "Pages of 4 KiB", "pages",
		  (struct column){ "node", "Node", UNIT_NONE }, result);
	add_table(&pages->zones, "zones", "Zones", "zones",
		  (struct column){ "bytes", "Size", UNIT_BYTES }, result);
	add_table(&pages->migrated, "migrated", "Pages that changed node", "migrated pages",
		  (struct column){ "migrations", "Moves", UNIT_COUNT }, result);
	return err;
}

static void release(void *state)
{
	struct pages *pages = state;

	for (size_t i = 0; i < pages->spaces.count; i++) {
		struct space *space = pages->spaces.items[i];

		keyed_free(&space->blocks);
	}
	keyed_free(&pages->spaces);
	free(pages->hot.items);
	free(pages->zones.items);
	free(pages->migrated.items);
}

const struct view pages_view = {
	.name = "pages",
	.resolve = RESOLVE_OBJECTS,
	.needs = TELLS_ADDRESS,
	.state_size = sizeof(struct pages),
	.begin = begin,
	.add = add,
	.finish = finish,
	.free = release,
};
