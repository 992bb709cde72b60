// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The views "functions", "lines" and "mappings". */
#include "views/ranking.h"

static int add_function(void *slices, const struct access *access)
{
	struct location *location = access->location;

	return slices_add(slices, location_function(location), location->image, access) ?
		       0 :
		       error_nomem();
}

static json_t *describe_function(const struct group *group, const struct report *report UNUSED)
{
	const struct image *image = group->slices->who;

	return json_pack("{s:o, s:o}", "name", value_function(group->slices->what), "image",
			 value_text(image->path));
}

static int finish_functions(void *slices, const struct report *report, struct result *result)
{
	static const struct column columns[] = { { .key = "image" },
						 { "name", "Function", UNIT_NONE } };
	static const struct ranking ranking = {
		NULL, "Functions", "functions", columns, ARRAY_SIZE(columns), describe_function,
		true,
	};

	return ranking_of(&ranking, slices, subject_what, report, result);
}

const struct view functions_view = {
	.name = "functions",
	.resolve = RESOLVE_CODE,
	.state_size = sizeof(struct keyed),
	.add = add_function,
	.finish = finish_functions,
	.free = slices_free,
};

static int add_line(void *slices, const struct access *access)
{
	return slices_add(slices, access->location, NULL, access) ? 0 : error_nomem();
}

/* Code without lines is kept apart by function. */
static const void *subject_line(const struct slice *slice, void *context)
{
	struct stream *stream = context;
	const char *line = code_line(&stream->code, slice->what);

	return line && *line ? line : (const void *)location_function(slice->what);
}

static json_t *describe_line(const struct group *group, const struct report *report UNUSED)
{
	const struct slice *busiest = group->slices;
	struct location *location;
	json_t *function;

	for (const struct slice *slice = busiest->next; slice; slice = slice->next)
		if (slice->tally.samples > busiest->tally.samples)
			busiest = slice;
	location = busiest->what;
	function = value_function(location_function(location));
	return json_pack("{s:o, s:o, s:o, s:o}", "name",
			 location->line && *location->line ?
				 value_text(short_path(location->line)) :
				 json_incref(function),
			 "line", value_line(location->line), "function", function, "image",
			 value_text(location->image->path));
}

static int finish_lines(void *slices, const struct report *report, struct result *result)
{
	static const struct column columns[] = {
		{ .key = "image" },
		{ .key = "function" },
		{ .key = "line" },
		{ "name", "Line, or function without lines", UNIT_NONE },
	};
	static const struct ranking ranking = {
		NULL, "Source lines", "lines", columns, ARRAY_SIZE(columns), describe_line, true,
	};

	return ranking_of(&ranking, slices, subject_line, report, result);
}

const struct view lines_view = {
	.name = "lines",
	.resolve = RESOLVE_CODE,
	.state_size = sizeof(struct keyed),
	.add = add_line,
	.finish = finish_lines,
	.free = slices_free,
};

static int add_mapping(void *slices, const struct access *access)
{
	const char *name = "[no address]";

	if (access->object)
		name = access->mapping ?: access->sample.address >> 63 ? "[kernel]" : "[unknown]";
	return slices_add(slices, NULL, name, access) ? 0 : error_nomem();
}

static json_t *describe_mapping(const struct group *group, const struct report *report UNUSED)
{
	return json_pack("{s:o}", "name", value_text(group->subject));
}

static int finish_mappings(void *slices, const struct report *report, struct result *result)
{
	static const struct column column = { "name", "Mapping", UNIT_NONE };
	static const struct ranking ranking = {
		NULL, "Mappings", "mappings", &column, 1, describe_mapping, true,
	};

	return ranking_of(&ranking, slices, subject_who, report, result);
}

const struct view mappings_view = {
	.name = "mappings",
	.resolve = RESOLVE_OBJECTS,
	.needs = TELLS_ADDRESS,
	.state_size = sizeof(struct keyed),
	.add = add_mapping,
	.finish = finish_mappings,
	.free = slices_free,
};
