// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "events/table.h"

/* Every line follows a newline, the first too. */
static const char built_in[] = "\n"
#include "events/vendor_events.inc"
	;

/* What follows @word in the next line that begins with it, or NULL. */
static const char *find_line(const char *text, const char *prefix, const char *word)
{
	char key[PMUBENCH_NAME_SIZE + 4];
	size_t length = snprintf(key, sizeof(key), "\n%s%s ", prefix, word);

	if (length >= sizeof(key) || strpbrk(word, " \n@"))
		return NULL;
	/* Not tolower(), which follows the locale of the program that links the library. */
	for (char *letter = key; *letter; letter++)
		if (*letter >= 'A' && *letter <= 'Z')
			*letter += 'a' - 'A';
	text = strstr(text, key);
	return text ? text + length : NULL;
}

struct table_cursor event_table_begin(const struct core *core)
{
	const char *bit = core->table ? find_line(built_in, "@", core->table) : NULL;

	return (struct table_cursor){
		.next = core->cpu->tables[core->type] ?: "\n",
		.bit = 1,
		.built_in = bit ? built_in : NULL,
		.built_in_bit = bit ? strtoull(bit, NULL, 16) : 0,
	};
}

static bool go_to_built_in(struct table_cursor *cursor)
{
	*cursor = (struct table_cursor){ .next = cursor->built_in, .bit = cursor->built_in_bit };
	return cursor->next;
}

/* @fields is a line after its name. Returns whether the event is in the table @bit. */
static bool read_fields(const char *fields, uint64_t bit, struct event_encoding *encoding)
{
	char *end;

	if (!(strtoull(fields, &end, 16) & bit))
		return false;
	*encoding = (struct event_encoding){ .config = strtoull(end, &end, 16) };
	encoding->allowed = strtoull(end, &end, 16);
	if (*end == ' ') {
		encoding->extra_msr = strtoul(end, &end, 16);
		encoding->pinned = *end != '+';
		encoding->extra_value = strtoull(end + 1, &end, 16);
	}
	return true;
}

bool event_table_next(struct table_cursor *cursor, struct table_event *event)
{
	do {
		while (cursor->next[1]) {
			const char *line = cursor->next + 1, *fields = strchr(line, ' ');

			cursor->next = strchr(fields, '\n');
			if (*line == '@' || !read_fields(fields, cursor->bit, &event->encoding))
				continue;
			*(char *)mempcpy(event->name, line, fields - line) = '\0';
			return true;
		}
	} while (go_to_built_in(cursor));
	return false;
}

bool event_table_find(const struct core *core, const char *name, struct event_encoding *encoding)
{
	struct table_cursor cursor = event_table_begin(core);

	do {
		for (const char *line = cursor.next; (line = find_line(line, "", name));)
			if (read_fields(line, cursor.bit, encoding))
				return true;
	} while (go_to_built_in(&cursor));
	return false;
}

bool event_table_elsewhere(const char *name, char *table, size_t size)
{
	const char *fields = find_line(built_in, "", name), *line = built_in;
	uint64_t tables = fields ? strtoull(fields, NULL, 16) : 0;

	while (tables && (line = strchr(line + 1, '@'))) {
		int length = strcspn(line, " ");

		if (strtoull(line + length, NULL, 16) & tables) {
			snprintf(table, size, "%.*s", length - 1, line + 1);
			return true;
		}
	}
	return false;
}
