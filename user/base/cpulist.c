// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/cpulist.h"
#include "base/error.h"
#include "base/sysfile.h"

#define BLANKS " \t\r\n"

static bool take_number(const char **text, unsigned long *number)
{
	char *end;

	*text += strspn(*text, BLANKS);
	if (!isdigit(**text))
		return false;
	*number = strtoul(*text, &end, 10);
	*text = end + strspn(end, BLANKS);
	return true;
}

static bool take_char(const char **text, char c)
{
	if (**text != c)
		return false;
	++*text;
	return true;
}

/* Returns what is wrong with the range at @text, or NULL. */
static const char *take_range(const char **text, struct cpulist *list)
{
	unsigned long first, last, used = 1, group = 1;

	if (!take_number(text, &first))
		return "expected a number, as in 0,2-3";
	last = first;
	if (take_char(text, '-') && !take_number(text, &last))
		return "a range has no end";
	if (take_char(text, ':') && !(take_number(text, &used) && take_char(text, '/') &&
				      take_number(text, &group) && used && used <= group))
		return "expected groups as in 0-15:2/4";
	if (last < first)
		return "a range runs backwards";
	if (last >= CPULIST_MAX)
		return "no machine has such a CPU";

	for (unsigned long cpu = first; cpu <= last; cpu++)
		if ((cpu - first) % group < used)
			cpulist_add(list, cpu);
	return NULL;
}

int cpulist_parse(const char *text, struct cpulist *list)
{
	const char *next = text + strspn(text, BLANKS), *fault;

	memset(list, 0, sizeof(*list));
	if (!*next)
		return 0;
	do
		fault = take_range(&next, list);
	while (!fault && take_char(&next, ','));
	if (!fault && *next)
		fault = "expected commas between CPUs, as in 0,2-3";
	return fault ? error_input("bad CPU list '%s': %s", text, fault) : 0;
}

int cpulist_read(const char *path, struct cpulist *list)
{
	char text[5 * CPULIST_MAX];
	int err = sysfile_read(path, text, sizeof(text));

	return err ? err : cpulist_parse(text, list);
}

int cpulist_online(struct cpulist *list)
{
	return cpulist_read("/sys/devices/system/cpu/online", list);
}

char *cpulist_format(const struct cpulist *list)
{
	const char *comma = "";
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return NULL;
	cpulist_for_each(cpu, list) {
		unsigned int first = cpu;

		while (cpulist_has(list, cpu + 1))
			cpu++;
		fprintf(out, "%s%u", comma, first);
		if (cpu > first)
			fprintf(out, "-%u", cpu);
		comma = ",";
	}
	fclose(out);
	return text;
}

unsigned int cpulist_count(const struct cpulist *list)
{
	unsigned int count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(list->words); i++)
		count += __builtin_popcount(list->words[i]);
	return count;
}

unsigned int cpulist_next(const struct cpulist *list, unsigned int cpu)
{
	while (cpu < CPULIST_MAX && !cpulist_has(list, cpu))
		cpu = list->words[cpu / 32] ? cpu + 1 : (cpu | 31) + 1;
	return cpu;
}
