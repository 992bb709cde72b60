// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The library's one printing call. It does without user/output, which needs jansson. */
#include <string.h>
#include <sys/param.h>

#include "base/error.h"
#include "base/units.h"
#include "regions/set.h"

static void print_row(FILE *file, int width, const char *name, uint64_t count, uint64_t floor)
{
	fprintf(file, "%-*s  %17s  %11s\n", width, name,
		count == PMUBENCH_NOT_COUNTED ? "n/a" : units_count(count).text,
		units_count(floor).text);
}

static void print_notes(const struct pmubench *set, FILE *file)
{
	const struct pmubench_meter *state = set->meter;
	const char *caveat = source_caveat(&state->source, &state->events);

	fprintf(file, "source: %s", set->source);
	if (set->flags & PMUBENCH_SWITCHED)
		fputs("; the thread was switched out", file);
	if (set->flags & PMUBENCH_MIGRATED)
		fputs(" and changed CPU", file);
	if (set->flags & PMUBENCH_RETRIED)
		fputs("; a read was retried", file);
	fputc('\n', file);
	if (caveat)
		fprintf(file, "%s\n", caveat);

	for (unsigned int i = 0; i < set->event_count; i++)
		if (set->counts[i] == PMUBENCH_NOT_COUNTED)
			fprintf(file, "%s: %s\n", set->names[i],
				meter_why_missing(&state->source, &state->events.events[i],
						  state->statuses[1].missing));
}

int pmubench_print(const struct pmubench *set, FILE *file)
{
	static const char elapsed[] = "elapsed (ns)";
	int saved = errno, width = strlen(elapsed), err;

	if (!set->event_count || set->elapsed_ns == PMUBENCH_NOT_COUNTED)
		return error_set(EINVAL, "the set holds no measurement");
	for (unsigned int i = 0; i < set->event_count; i++)
		width = MAX(width, (int)strlen(set->names[i]));

	flockfile(file);
	fprintf(file, "%-*s  %17s  %11s\n", width, "event", "count", "noise floor");
	print_row(file, width, elapsed, set->elapsed_ns, set->floor_ns);
	for (unsigned int i = 0; i < set->event_count; i++)
		print_row(file, width, set->names[i], set->counts[i], set->floors[i]);
	print_notes(set, file);
	err = ferror(file) ? error_sys("cannot print the counts") : 0;
	funlockfile(file);
	errno = saved;
	return err;
}
