// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Lists of events, as typed after -e or saved in a file. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/error.h"
#include "events/spelling.h"

#define FILE_BYTES_MAX (1 << 20)
#define LINE_ENDS "\r\n"
/* Quotes and backslashes come along when a list is copied out of a script. */
#define SEPARATORS BLANKS ",;\"'\\"
#define WORD_ENDS SEPARATORS "#{}"

static int append(struct event_list *list, const struct event *event)
{
	if (list->count == EVENT_LIST_MAX)
		return error_input("there are more than %d events", EVENT_LIST_MAX);
	list->events[list->count] = *event;
	return list->count++;
}

int events_merge(struct event_list *list, const struct event *event)
{
	for (size_t i = 0; i < list->count; i++)
		if (event_equal(event, &list->events[i]))
			return i;
	return append(list, event);
}

int events_find_or_add(const struct event_cpu *cpu, const char *text, struct event_list *list)
{
	struct event event;

	for (size_t i = 0; i < list->count; i++)
		if (!strcasecmp(text, list->events[i].name))
			return i;
	return event_parse(cpu, text, &event) ?: events_merge(list, &event);
}

/* Steps over "/terms/", in which commas, blanks and quotes separate nothing. */
static const char *skip_terms(const char *text)
{
	char quote = 0;

	for (text++; !strchr(LINE_ENDS, *text); text++) {
		if (*text == '/' && !quote)
			return text + 1;
		if (*text == quote)
			quote = 0;
		else if (!quote && strchr("'\"", *text))
			quote = *text;
	}
	return text;
}

static size_t event_length(const char *text)
{
	const char *end = text;

	while (*(end += strcspn(end, WORD_ENDS "/")) == '/')
		end = skip_terms(end);
	if (is_nanobench(text)) {
		const char *name = end + strspn(end, " \t");

		if (!strchr(WORD_ENDS, *name) && !is_nanobench(name))
			end = name + strcspn(name, WORD_ENDS);
	}
	return end - text;
}

struct scanner {
	const struct event_cpu *cpu;
	struct event_list *list;
	const char *next;
	/* Inside "{a,b}:u": the closing brace, and the length of the modifiers after it. */
	const char *brace;
	int modifiers;
};

static int take_event(struct scanner *scanner)
{
	size_t length = event_length(scanner->next);
	char text[SPELLING_MAX + 1];
	struct event event;
	int err;

	snprintf(text, sizeof(text), "%.*s%.*s", (int)MIN(length, sizeof(text)), scanner->next,
		 scanner->modifiers, scanner->brace ? scanner->brace + 1 : "");
	err = event_parse(scanner->cpu, text, &event) ?: append(scanner->list, &event);
	if (err < 0)
		return err;
	scanner->next += length;
	return 0;
}

/* Perf's braces keep events together in time, as pmubench always does within a pass. */
static int take_brace(struct scanner *scanner)
{
	const char *brace = scanner->next++;

	if (*brace == '}' && brace == scanner->brace) {
		scanner->next += scanner->modifiers;
		scanner->brace = NULL;
		scanner->modifiers = 0;
		return 0;
	}
	if (*brace == '}' || scanner->brace || !strchr(brace, '}'))
		return error_input("the braces in the event list do not pair up");
	scanner->brace = strchr(brace, '}');
	scanner->modifiers = scanner->brace[1] == ':' ? strcspn(scanner->brace + 1, WORD_ENDS) : 0;
	return 0;
}

/* Stops at the end, at an error, or at an @. */
static int scan(struct scanner *scanner)
{
	int err = 0;

	while (!err && !strchr("@", *(scanner->next += strspn(scanner->next, SEPARATORS)))) {
		if (*scanner->next == '#')
			scanner->next += strcspn(scanner->next, LINE_ENDS);
		else if (strchr("{}", *scanner->next))
			err = take_brace(scanner);
		else
			err = take_event(scanner);
	}
	return err;
}

/* Turns byte order marks and no-break spaces into spaces. */
static void blank_invisibles(char *text)
{
	static const char *const invisibles[] = { "\xef\xbb\xbf", "\xc2\xa0" };

	for (size_t i = 0; i < ARRAY_SIZE(invisibles); i++)
		for (char *at = text; (at = strstr(at, invisibles[i]));)
			memset(at, ' ', strlen(invisibles[i]));
}

/* @text has room for FILE_BYTES_MAX + 1. */
static int read_file(const char *path, char *text)
{
	FILE *file = fopen(path, "re");
	size_t size = file ? fread(text, 1, FILE_BYTES_MAX + 1, file) : 0;
	int err = !file || ferror(file) ? error_input("cannot read the event file '%s': %m", path) :
					  0;

	if (file)
		fclose(file);
	if (err)
		return err;
	if (size > FILE_BYTES_MAX)
		return error_input("the event file '%s' is larger than 1 MiB", path);
	if (memchr(text, '\0', size))
		return error_input("the event file '%s' is binary or UTF-16: save it as UTF-8",
				   path);
	text[size] = '\0';
	blank_invisibles(text);
	return 0;
}

static unsigned int line_number(const char *text, const char *at)
{
	unsigned int number = 1;

	for (; text < at; text++)
		number += *text == '\n' || (*text == '\r' && text[1] != '\n');
	return number;
}

static int scan_file(const struct event_cpu *cpu, const char *path, const char *text,
		     struct event_list *list)
{
	struct scanner scanner = { .cpu = cpu, .list = list, .next = text };
	size_t before = list->count;
	int err = scan(&scanner);

	if (!err && *scanner.next)
		err = error_input("an event file cannot include another");
	if (err)
		return error_input("%s:%u: %s", path, line_number(text, scanner.next),
				   error_message());
	return list->count > before ? 0 : error_input("the event file '%s' holds no event", path);
}

/* The path runs to the next comma, so it may hold spaces. */
static int take_file(struct scanner *scanner)
{
	size_t length = strcspn(++scanner->next, "," LINE_ENDS);
	char *path = strndup(scanner->next, length), *text = malloc(FILE_BYTES_MAX + 1);
	int err = path && text ? read_file(trim(path), text) : error_nomem();

	if (!err && scanner->modifiers)
		err = error_input("a file's events cannot take the modifiers of braces");
	err = err ?: scan_file(scanner->cpu, trim(path), text, scanner->list);
	scanner->next += length;
	free(path);
	free(text);
	return err;
}

int events_parse(const struct event_cpu *cpu, const char *text, struct event_list *list)
{
	struct scanner scanner = { .cpu = cpu, .list = list, .next = text };
	size_t before = list->count;
	int err = scan(&scanner);

	while (!err && *scanner.next)
		err = take_file(&scanner) ?: scan(&scanner);
	if (!err && list->count == before)
		err = error_input("the event list '%s' is empty", text);
	if (err)
		list->count = before;
	return err;
}
