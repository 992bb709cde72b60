// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Filters as people type them. */
#include <ctype.h>

#include "analysis/filter.h"
#include "base/array.h"
#include "base/text.h"
#include "base/units.h"

typedef int filter_parser(const char *name, char *value, void *member);

static int parse_flag(const char *name UNUSED, char *value UNUSED, void *member)
{
	*(bool *)member = true;
	return 0;
}

static int parse_pattern(const char *name, char *value, void *member)
{
	struct patterns *patterns = member;

	if (!*value)
		return error_input("%s is empty", name);
	return array_append(patterns->items, patterns->count, value);
}

static int parse_count(const char *name, char *value, void *member)
{
	return units_parse_count(name, value, member);
}

static int parse_ids(const char *name, char *value, void *member)
{
	char *rest = value;

	do {
		char *start = rest + strspn(rest, " ,");
		uint64_t id = strtoull(start, &rest, 10), *slot;

		if (!isdigit(*start) || id > UINT32_MAX)
			return error_input("%s '%s' is not a list such as 120,124", name, value);
		slot = idmap_slot(member, id);
		if (!slot)
			return error_nomem();
		*slot = true;
	} while (rest[strspn(rest, " ,")]);
	return 0;
}

static int parse_list(const char *name, char *value, void *member)
{
	struct cpulist **list = member, more;

	if (cpulist_parse(value, &more) || !cpulist_count(&more))
		return error_input("%s '%s' is not a list such as 0,2-3", name, value);
	*list = *list ?: calloc(1, sizeof(**list));
	if (!*list)
		return error_nomem();
	cpulist_for_each(cpu, &more)
		cpulist_add(*list, cpu);
	return 0;
}

static int add_levels(const char *name, const char *word, unsigned int *levels)
{
	struct text_guess guess = { .typed = word };
	unsigned int found = 0;

	for (enum level level = 0; level < LEVELS; level++) {
		text_guess_try(&guess, level_key(level));
		if (!strcasecmp(word, level_key(level)) ||
		    (!strcasecmp(word, "cache") && level_is_cache(level)) ||
		    (!strcasecmp(word, "dram") && strstr(level_key(level), "dram")))
			found |= BIT(level);
	}
	*levels |= found;
	if (found)
		return 0;
	if (guess.best)
		return error_input("%s '%s' is unknown: did you mean '%s'?", name, word,
				   guess.best);
	return error_input("%s '%s' is unknown: 'report sources' lists them", name, word);
}

static int parse_levels(const char *name, char *value, void *member)
{
	int err = 0;

	if (!value[strspn(value, " ,")])
		return error_input("%s is empty", name);
	for (char *word; !err && (word = strsep(&value, ", "));)
		err = *word ? add_levels(name, word, member) : 0;
	return err;
}

static const char *take_address(const char *text, uint64_t *address)
{
	char *end;

	text += strspn(text, " ");
	errno = 0;
	*address = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	return errno || !isdigit(*text) ? NULL : end + strspn(end, " ");
}

static int check_span(const char *name, const char *value, const struct span *span)
{
	return span->start < span->end ? 0 : error_input("%s '%s' is an empty range", name, value);
}

static int parse_addresses(const char *name, char *value, void *member)
{
	struct span *span = member;
	const char *rest = take_address(value, &span->start);

	rest = rest && *rest == '-' ? take_address(rest + 1, &span->end) : NULL;
	if (!rest || *rest)
		return error_input("%s '%s' is not a range such as 0x7f0000-0x7fa000", name, value);
	return check_span(name, value, span);
}

/* Either end may be left out. */
static int parse_times(const char *name, char *value, void *member)
{
	char *dash = strchr(value, '-');
	struct span *span = member;
	int err;

	if (!dash)
		return error_input("%s '%s' is not a range such as 500ms-2s", name, value);
	*span = (struct span){ 0, UINT64_MAX };
	*dash = '\0';
	err = *value ? units_parse_ns(name, value, &span->start) : 0;
	*dash = '-';
	if (!err && dash[1])
		err = units_parse_ns(name, dash + 1, &span->end);
	return err ?: check_span(name, value, span);
}

#define MEMBER(name) offsetof(struct filter, name)

static const struct kind {
	const char *name;
	filter_parser *parse;
	size_t member;
	unsigned int needs;
} kinds[] = {
	{ "--program", parse_pattern, MEMBER(programs), 0 },
	{ "--pid", parse_ids, MEMBER(pids), 0 },
	{ "--tid", parse_ids, MEMBER(tids), 0 },
	{ "--cpu", parse_list, MEMBER(cpus), TELLS_CPU },
	{ "--cpu-node", parse_list, MEMBER(cpu_nodes), TELLS_CPU },
	{ "--node", parse_list, MEMBER(memory_nodes), TELLS_NODES },
	{ "--user", parse_flag, MEMBER(user), 0 },
	{ "--kernel", parse_flag, MEMBER(kernel), 0 },
	{ "--local", parse_flag, MEMBER(local), TELLS_NODES },
	{ "--remote", parse_flag, MEMBER(remote), TELLS_NODES },
	{ "--data-source", parse_levels, MEMBER(levels), TELLS_LEVEL },
	{ "--loads", parse_flag, MEMBER(loads), TELLS_OPERATION },
	{ "--stores", parse_flag, MEMBER(stores), TELLS_OPERATION },
	{ "--min-latency", parse_count, MEMBER(min_latency), TELLS_LATENCY },
	{ "--function", parse_pattern, MEMBER(functions), 0 },
	{ "--site", parse_pattern, MEMBER(sites), TELLS_ADDRESS },
	{ "--virt", parse_addresses, MEMBER(virtual), TELLS_ADDRESS },
	{ "--phys", parse_addresses, MEMBER(physical), TELLS_PHYSICAL },
	{ "--time", parse_times, MEMBER(time), 0 },
};

int filter_set(struct filter *filter, const char *name, char *value)
{
	const struct kind *kind = kinds;
	int err;

	while (strcmp(kind->name + strlen("--"), name))
		if (++kind == kinds + ARRAY_SIZE(kinds))
			return error_input("there is no filter --%s", name);
	filter->set |= BIT(kind - kinds);
	err = kind->parse(kind->name, value, (char *)filter + kind->member);
	if (!err && ((filter->user && filter->kernel) || (filter->local && filter->remote)))
		return error_input("%s excludes its opposite: give neither to keep both",
				   kind->name);
	return err;
}

const char *filter_unsupported(const struct filter *filter, unsigned int tells,
			       unsigned int *missing)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		*missing = kinds[i].needs & ~tells;
		if (filter->set & BIT(i) && *missing)
			return kinds[i].name;
	}
	return NULL;
}

void filter_free(struct filter *filter)
{
	free(filter->programs.items);
	free(filter->functions.items);
	free(filter->sites.items);
	free(filter->cpus);
	free(filter->cpu_nodes);
	free(filter->memory_nodes);
	idmap_free(&filter->pids);
	idmap_free(&filter->tids);
}
