// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What only --html shows: each site's pages with their functions, and samples by time and place. */
#include "stats/random.h"
#include "views/bins.h"
#include "views/objects.h"

#define PAGE_SHIFT 12
#define MOST_BINS 16
#define MOST_FUNCTIONS 12
#define MOST_POINTS 12000

struct point {
	uint64_t time, address;
	const struct site *site;
	enum locality locality;
};

struct plots {
	struct keyed slices, pages; /* by site */
	struct point points[MOST_POINTS];
	uint64_t seen, random;
};

/* Every sample is as likely to stay, however many come. */
static void keep_point(struct plots *plots, const struct access *access)
{
	uint64_t slot = plots->seen++;

	if (slot >= MOST_POINTS)
		slot = random_next(&plots->random) % plots->seen;
	if (slot < MOST_POINTS)
		plots->points[slot] = (struct point){ access->time, access->sample.address,
						      access->object->site, access->locality };
}

static int add(void *state, const struct access *access)
{
	struct plots *plots = state;
	const struct site *site;
	struct bins *pages;

	if (!access->object)
		return 0;
	site = access->object->site;
	keep_point(plots, access);
	pages = keyed_get(&plots->pages, (uintptr_t)site, sizeof(*pages));
	if (!pages || !slices_add(&plots->slices, NULL, site, access))
		return error_nomem();
	if (!pages->most)
		*pages = (struct bins){ PAGE_SHIFT, .most = MOST_BINS };
	return bins_add(pages, access->offset, symbol_name(location_function(access->location)),
			access);
}

static json_t *page_rows(struct bins *pages, const struct report *report)
{
	json_t *rows = json_array();

	bins_sort(pages);
	for (size_t first = 0, end; first < pages->cells.count; first = end) {
		const struct bin *leader = pages->cells.items[first];
		json_t *functions = json_array();
		struct tally sum;

		end = bins_sum(pages, first, &sum);
		for (size_t i = first; i < MIN(end, first + MOST_FUNCTIONS); i++) {
			const struct bin *bin = pages->cells.items[i];

			json_array_append_new(
				functions,
				row_join(json_pack("{s:o}", "name", value_text(bin->who)),
					 ranking_row(&bin->tally, report)));
		}
		json_array_append_new(
			rows,
			row_join(json_pack("{s:o, s:o, s:o}", "offset",
					   value_count(leader->index << pages->shift), "bytes",
					   value_count(BIT(pages->shift)), "functions", functions),
				 ranking_row(&sum, report)));
	}
	return rows;
}

/* Time, locality and address, which JavaScript's numbers hold closely enough for a plot. */
static json_t *points_of(const struct plots *plots, const struct site *site)
{
	json_t *points = json_array();

	for (size_t i = 0; i < MIN(plots->seen, MOST_POINTS); i++) {
		const struct point *point = &plots->points[i];

		if (point->site == site)
			json_array_append_new(
				points, json_pack("[o, i, o]", value_count(point->time),
						  point->locality, value_count(point->address)));
	}
	return points;
}

static int finish(void *state, const struct report *report, struct result *result)
{
	struct table *table = result_table(result, report->key, NULL);
	struct plots *plots = state;
	struct keyed sites = {};
	int err =
		groups_build(&sites, &plots->slices, subject_who, NULL, report->options->by_cycles);

	for (size_t i = 0; i < MIN(sites.count, report->limit); i++) {
		const struct group *group = sites.items[i];
		struct bins *pages = keyed_find(&plots->pages, (uintptr_t)group->subject);

		table_row(table, row_join(site_row(group->subject),
					  json_pack("{s:o, s:o}", "pages", page_rows(pages, report),
						    "points", points_of(plots, group->subject))));
	}
	keyed_free(&sites);
	return err;
}

static void release(void *state)
{
	struct plots *plots = state;

	for (size_t i = 0; i < plots->pages.count; i++) {
		struct bins *pages = plots->pages.items[i];

		keyed_free(&pages->cells);
	}
	keyed_free(&plots->pages);
	keyed_free(&plots->slices);
}

const struct view plots_view = {
	.name = "plots",
	.resolve = RESOLVE_CODE | RESOLVE_OBJECTS,
	.needs = TELLS_ADDRESS,
	.state_size = sizeof(struct plots),
	.add = add,
	.finish = finish,
	.free = release,
};
