// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "events/event.h"

#define BLANKS " \t\r\n"
/* USR, OS, INT and EN. libpfm4 prints them as part of a code, and perf ignores them. */
#define CONTROL_BITS 0x530000
#define AMD_EVENT_BITS 0xf000000ff
#define AMD_RETIRED_FLOPS 0x003

const char *event_mode_name(unsigned int modes)
{
	if (modes == PMUBENCH_MODE_ALL)
		return "uk";
	return modes == PMUBENCH_MODE_USER ? "u" : "k";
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

static int parse_raw(const struct cpu_model *cpu, const char *text, struct event *event)
{
	char *end;

	errno = 0;
	event->config = strtoull(text + 1, &end, 16) & ~(uint64_t)CONTROL_BITS;
	if (*end || errno || !event->config)
		return error_input("event '%s': expected a hexadecimal code, as in r01c2",
				   event->name);
	if (cpu->vendor == VENDOR_AMD && (event->config & AMD_EVENT_BITS) == AMD_RETIRED_FLOPS)
		return error_input("event '%s' needs a pair of counters, which is not supported",
				   event->name);
	/* Intel keeps many events off the upper counters, where they would miscount. */
	event->allowed = cpu->vendor == VENDOR_INTEL ? 0xf : BIT(PMUBENCH_FIXED) - 1;
	return 0;
}

static int parse_name(const struct cpu_model *cpu, const char *name, struct event *event)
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

static int parse_event(const struct cpu_model *cpu, const char *text, size_t length,
		       struct event *event)
{
	char name[sizeof(event->name)], *colon;

	if (length >= sizeof(name))
		return error_input("event '%.30s...' is longer than %zu characters", text,
				   sizeof(name) - 1);
	*event = (struct event){ .modes = PMUBENCH_MODE_ALL };
	memcpy(event->name, text, length);
	memcpy(name, event->name, sizeof(name));

	colon = strchr(name, ':');
	if (colon) {
		int err = parse_modes(colon + 1, event);

		if (err)
			return err;
		*colon = '\0';
	}
	return parse_name(cpu, name, event);
}

int events_parse(const struct cpu_model *cpu, const char *text, struct event_list *list)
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
