// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Which SMs share a level: a row a group for scripts, and a few lines a level for the screen. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "tlb/answer.h"

#define LIST_WIDTH 36

static const struct column group_columns[] = {
	{ .key = "level" },
	{ .key = "sm_count" },
	{ .key = "sms" },
};

static const struct column screen_columns[] = {
	{ "level", "level", UNIT_NONE },
	{ "size", "shared by", UNIT_COUNT },
	{ "list", "groups of SMs", UNIT_NONE },
};

/* Breaks @list between groups, or else after a comma, into rows below @row. */
static void add_wrapped(struct table *screen, json_t *row, const char *list)
{
	for (; *list; row = NULL) {
		size_t length = strnlen(list, LIST_WIDTH);
		const char *blank = memrchr(list, ' ', length);

		if (list[length])
			length = (blank ? blank : (const char *)memrchr(list, ',', length)) - list +
				 1;
		if (!row)
			row = json_object();
		json_object_set_new(row, "list",
				    json_stringn(list, length - (list[length - 1] == ' ')));
		table_row(screen, row);
		list += length;
	}
	json_decref(row);
}

/* Returns the first group of the next level. */
static const struct tlb_group *report_level(const struct tlb_group *first, struct table *all,
					    struct table *screen, bool *failed)
{
	unsigned int least = CPULIST_MAX, most = 0;
	const struct tlb_group *group;
	char *list = NULL;
	size_t size;
	FILE *stream = open_memstream(&list, &size);

	for (group = first; stream && group && !strcmp(group->level, first->level);
	     group = group->next) {
		unsigned int count = cpulist_count(&group->sms);
		char *sms = cpulist_format(&group->sms);

		least = MIN(least, count);
		most = MAX(most, count);
		fprintf(stream, "{%s} ", sms ? sms : "");
		table_row(all, json_pack("{so si ss}", "level", value_text(group->level),
					 "sm_count", (int)count, "sms", sms));
		free(sms);
	}
	if (!stream || fclose(stream))
		*failed = true;
	else
		add_wrapped(screen,
			    json_pack("{so so}", "level", value_text(first->level), "size",
				      least == most ? value_count(most) :
						      json_sprintf("%u to %u", least, most)),
			    most == 1 ? "each SM has its own" : list);
	free(list);
	return group;
}

void tlb_report_groups(struct tlb_answer *answer)
{
	struct result *result = &answer->result;
	struct table *all = result_table(result, "sharing", NULL);
	struct table *screen = result_table(result, NULL, NULL);

	table_columns(all, group_columns, ARRAY_SIZE(group_columns));
	table_columns(screen, screen_columns, ARRAY_SIZE(screen_columns));
	for (const struct tlb_group *group = answer->groups; group && !result->failed;)
		group = report_level(group, all, screen, &result->failed);
}
