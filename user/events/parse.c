// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "events/spelling.h"

/* USR, OS, INT and EN. libpfm4 prints them as part of a code, and perf ignores them. */
#define CONTROL_BITS 0x530000
#define AMD_EVENT_BITS 0xf000000ff
#define AMD_RETIRED_FLOPS 0x003

char *trim(char *text)
{
	size_t length = strlen(text);

	while (length && strchr(BLANKS, text[length - 1]))
		text[--length] = '\0';
	return text + strspn(text, BLANKS);
}

static int parse_modes(const char *text, struct event *event)
{
	event->modes = (strpbrk(text, "uU") ? PMUBENCH_MODE_USER : 0) |
		       (strpbrk(text, "kK") ? PMUBENCH_MODE_KERNEL : 0);
	if (!event->modes || text[strspn(text, "uUkK")])
		return error_input("event '%s': after the colon must come u, k or uk", event->name);
	return 0;
}

static bool is_raw(const char *text)
{
	return (*text == 'r' || *text == 'R') &&
	       !text[1 + strspn(text + 1, "0123456789abcdefABCDEFx")];
}

static int parse_raw(const struct event_cpu *cpu, const char *text, struct event *event)
{
	char *end;

	errno = 0;
	event->encodings[0].config = strtoull(text + 1, &end, 16) & ~(uint64_t)CONTROL_BITS;
	if (*end || errno || !event->encodings[0].config)
		return error_input("event '%s': expected a hexadecimal code, as in r01c2",
				   event->name);
	if (cpu->model.vendor == VENDOR_AMD &&
	    (event->encodings[0].config & AMD_EVENT_BITS) == AMD_RETIRED_FLOPS)
		return error_input("event '%s' needs a pair of counters, which is not supported",
				   event->name);
	/* Intel keeps many events off the upper counters, where they would miscount. */
	event->encodings[0].allowed =
		cpu->model.vendor == VENDOR_INTEL ? 0xf : EVENT_GENERAL_COUNTERS;
	event->encodings[1] = event->encodings[0];
	return 0;
}

static int parse_name(const struct event_cpu *cpu, const char *name, struct event *event)
{
	int err = event_generic(cpu, name, event);
	const char *guess;

	if (err != -ENOENT)
		return err;
	if (is_raw(name))
		return parse_raw(cpu, name, event);
	guess = event_generic_guess(name);
	if (guess)
		return error_input("unknown event '%s': did you mean '%s'?", name, guess);
	return error_input(
		"unknown event '%s': give a generic hardware event such as cycles, or a raw code such as r01c2",
		name);
}

static int parse_event(const struct event_cpu *cpu, const char *text, size_t length,
		       struct event *event)
{
	char name[sizeof(event->name)], *colon;

	if (length >= sizeof(name))
		return error_input("event '%.30s...' is longer than %zu characters", text,
				   sizeof(name) - 1);
	*event = (struct event){ .modes = PMUBENCH_MODE_ALL, .core_types = cpu->core_types };
	memcpy(event->name, text, length);
	memcpy(name, event->name, sizeof(name));

	colon = strchr(name, ':');
	if (colon) {
		int err = parse_modes(colon + 1, event);

		if (err)
			return err;
		*colon = '\0';
		event->modes_stated = true;
	}
	return parse_name(cpu, name, event);
}

int events_parse(const struct event_cpu *cpu, const char *text, struct event_list *list)
{
	size_t before = list->count;

	for (const char *next = text; *(next += strspn(next, "," BLANKS));) {
		size_t length = strcspn(next, "," BLANKS);
		int err;

		if (list->count == EVENT_LIST_MAX)
			return error_input("there are more than %d events", EVENT_LIST_MAX);
		err = parse_event(cpu, next, length, &list->events[list->count]);
		if (err)
			return err;
		list->count++;
		next += length;
	}
	return list->count > before ? 0 : error_input("the event list '%s' is empty", text);
}

int events_find_or_add(const struct event_cpu *cpu, const char *text, struct event_list *list)
{
	struct event event;
	int err = parse_event(cpu, text, strlen(text), &event);

	if (err)
		return err;
	for (size_t i = 0; i < list->count; i++)
		if (event_equal(&event, &list->events[i]))
			return i;
	if (list->count == EVENT_LIST_MAX)
		return error_input("there are more than %d events", EVENT_LIST_MAX);
	list->events[list->count] = event;
	return list->count++;
}
