// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "analysis/filter.h"

enum verdict {
	UNJUDGED,
	KEPT,
	DROPPED
};

unsigned int filter_resolves(const struct filter *filter)
{
	return (filter->functions.count ? RESOLVE_CODE : 0) |
	       (filter->sites.count ? RESOLVE_OBJECTS : 0);
}

static bool any_matches(const struct patterns *patterns, const char *name)
{
	for (size_t i = 0; i < patterns->count; i++)
		if (name_matches(patterns->items[i], name))
			return true;
	return false;
}

static bool remember(struct idmap *verdicts, const void *subject, bool kept)
{
	uint64_t *verdict = idmap_slot(verdicts, (uintptr_t)subject);

	if (verdict)
		*verdict = kept ? KEPT : DROPPED;
	return kept;
}

static bool passes_function(const struct filter *filter, struct idmap *verdicts,
			    struct symbol *function)
{
	enum verdict verdict = idmap_get(verdicts, (uintptr_t)function);

	if (verdict)
		return verdict == KEPT;
	return remember(verdicts, function,
			any_matches(&filter->functions, symbol_name(function)) ||
				any_matches(&filter->functions, function->raw));
}

static bool passes_site(const struct filter *filter, struct idmap *verdicts,
			const struct site *site)
{
	enum verdict verdict = idmap_get(verdicts, (uintptr_t)site);
	const struct patterns *sites = &filter->sites;

	if (verdict)
		return verdict == KEPT;
	return remember(verdicts, site,
			any_matches(sites, site->name) || any_matches(sites, site->function) ||
				any_matches(sites, site->line) ||
				any_matches(sites, short_path(site->line ?: site->name)));
}

static bool in_list(const struct cpulist *list, unsigned int member)
{
	return !list || cpulist_has(list, member);
}

static bool in_span(struct span span, uint64_t value)
{
	return !span.end || (value >= span.start && value < span.end);
}

static bool passes_task(const struct filter *filter, const struct access *access)
{
	const struct thread *thread = access->thread;

	return (!filter->pids.count || idmap_get(&filter->pids, thread->pid)) &&
	       (!filter->tids.count || idmap_get(&filter->tids, thread->tid)) &&
	       (!filter->programs.count || any_matches(&filter->programs, thread->process->name) ||
		any_matches(&filter->programs, thread->name)) &&
	       in_list(filter->cpus, access->sample.cpu) &&
	       in_list(filter->cpu_nodes, access->cpu_node) &&
	       !(access->in_kernel ? filter->user : filter->kernel);
}

static bool passes_memory(const struct filter *filter, const struct access *access)
{
	const struct sample *sample = &access->sample;

	if ((filter->virtual.end && !sample->address) ||
	    (filter->physical.end && !sample->physical))
		return false;
	return in_list(filter->memory_nodes, access->memory_node) &&
	       (!filter->local || access->locality == LOCALITY_LOCAL) &&
	       (!filter->remote || access->locality == LOCALITY_REMOTE) &&
	       (!filter->loads || access->kind.loads) && (!filter->stores || access->kind.stores) &&
	       (!filter->levels || filter->levels & BIT(access->kind.level)) &&
	       sample->latency >= filter->min_latency &&
	       in_span(filter->virtual, sample->address) &&
	       in_span(filter->physical, sample->physical);
}

bool filter_passes(const struct filter *filter, struct idmap *verdicts, const struct access *access)
{
	return passes_task(filter, access) && passes_memory(filter, access) &&
	       in_span(filter->time, access->time) &&
	       (!filter->functions.count ||
		passes_function(filter, verdicts, location_function(access->location))) &&
	       (!filter->sites.count ||
		(access->object && passes_site(filter, verdicts, access->object->site)));
}
