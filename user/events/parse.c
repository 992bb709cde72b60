// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* One event: which spelling it is, and what it means on each type of core. */
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "events/spelling.h"
#include "events/table.h"

char *trim(char *text)
{
	size_t length = strlen(text);

	while (length && strchr(BLANKS, text[length - 1]))
		text[--length] = '\0';
	return text + strspn(text, BLANKS);
}

static int spell_raw(const char *digits, struct spelled *spelled)
{
	errno = 0;
	spelled->encoding = (struct event_encoding){ .config = strtoull(digits, NULL, 16) };
	if (!*digits || errno)
		return error_input("expected up to 16 hexadecimal digits, as in r01c2");
	return 0;
}

int spell_name(const struct core *core, const char *name, struct spelled *spelled)
{
	const char *digits = name + (strncasecmp(name, "r0x", 3) ? 1 : 3);
	enum generic_answer generic = generic_hardware(core, name, &spelled->encoding);

	spelled->raw = (*name == 'r' || *name == 'R') && !digits[strspn(digits, HEX_DIGITS)];
	if (spelled->raw)
		return spell_raw(digits, spelled);
	if (generic == GENERIC_NOT_HERE)
		return error_not_on_core("this CPU (%s) has no encoding for it",
					 cpu_model_id(&core->cpu->model).text);
	if (generic == GENERIC_FOUND || event_table_find(core, name, &spelled->encoding))
		return 0;
	return core->cpu->hurried ? error_not_on_core("unknown name") :
				    explain_unknown(core->cpu, name);
}

static int check_pmu(const struct core *core, const char *pmu)
{
	if (!strcasecmp(pmu, "cpu"))
		return 0;
	for_each_core_type(type, EVENT_BOTH_CORE_TYPES) {
		if (strncasecmp(pmu, "cpu_", 4) || strcasecmp(pmu + 4, event_core_type_name(type)))
			continue;
		/* A hybrid's model keeps the name cpu_core even when it has no other cores. */
		if (type == core->type && (core->cpu->hybrid || core->family & COVES))
			return 0;
		return error_not_on_core("this CPU has no cores of the PMU '%s'", pmu);
	}
	return error_input("'%s' is another PMU: only the cores' events (cpu/.../) can be counted",
			   pmu);
}

/* No PMU has a dot in its name. */
static bool is_event_name(const struct core *core, const char *name)
{
	struct event_encoding unused;

	return strchr(name, '.') || generic_hardware(core, name, &unused) != GENERIC_UNKNOWN ||
	       event_table_find(core, name, &unused);
}

/* "cpu/terms/modifiers", or with an event in place of the PMU, which then is the first term. */
static int spell_pmu_event(const struct core *core, char *text, struct spelled *spelled)
{
	char *pmu = trim(strsep(&text, "/")), *modifiers = strrchr(text, '/');
	bool named = is_event_name(core, pmu);
	int err = named ? 0 : check_pmu(core, pmu);
	char terms[SPELLING_MAX];

	if (err)
		return err;
	if (!modifiers)
		return error_input("its closing slash is missing");
	*modifiers++ = '\0';
	snprintf(terms, sizeof(terms), "%s,%s", named ? pmu : "", text);
	err = spell_terms(core, terms, spelled);
	if (err || !*modifiers)
		return err;
	return spell_modifiers(core, modifiers + (*modifiers == ':'), spelled);
}

/* The built-in spellings come first. If libpfm4 fails too, theirs is usually the better error. */
static int spell_name_or_libpfm(const struct core *core, const char *text, char *name,
				struct spelled *spelled)
{
	char *modifiers = name, reason[512];
	int err = spell_name(core, trim(strsep(&modifiers, ":")), spelled);
	struct event_encoding unused;
	bool named = !err;

	if (!err && modifiers)
		err = spell_modifiers(core, modifiers, spelled);
	if (!err || core->cpu->hurried || spelled->raw ||
	    generic_hardware(core, name, &unused) != GENERIC_UNKNOWN)
		return err;

	snprintf(reason, sizeof(reason), "%s", error_message());
	if (!spell_libpfm(core, text, spelled))
		return 0;
	if (strstr(text, "::"))
		return NOT_ON_CORE;
	return named ? error_input("%s", reason) : error_not_on_core("%s", reason);
}

static int spell(const struct core *core, const char *text, struct spelled *spelled)
{
	char copy[SPELLING_MAX], *rest = copy;
	int err;

	snprintf(copy, sizeof(copy), "%s", text);
	*spelled = (struct spelled){};
	if (is_nanobench(text)) {
		err = spell_nanobench(core, strsep(&rest, ":"), spelled);
		return err || !rest ? err : spell_modifiers(core, rest, spelled);
	}
	if (strchr(text, '/'))
		return spell_pmu_event(core, copy, spelled);
	return spell_name_or_libpfm(core, text, copy, spelled);
}

/* Of "A|B", A is for performance cores and B for efficient ones. */
static int spell_alternative(const struct core *core, const char *text, struct spelled *spelled)
{
	const char *bar = strchr(text, '|');
	char first[SPELLING_MAX];
	int err;

	if (!bar || strpbrk(text, "'\""))
		return spell(core, text, spelled);
	if (!core->cpu->hybrid)
		return error_input("A|B is for a CPU with two types of core");
	snprintf(first, sizeof(first), "%.*s", (int)(bar - text), text);
	err = spell(core, core->type == PMUBENCH_CORE_EFFICIENT ? bar + 1 : first, spelled);
	spelled->raw = false;
	return err ? -EINVAL : 0;
}

/* Whether the core gives the event @name the code of @encoding. */
static bool has_code(const struct core *core, const char *name,
		     const struct event_encoding *encoding)
{
	struct event_encoding named;

	return (generic_hardware(core, name, &named) == GENERIC_FOUND ||
		event_table_find(core, name, &named)) &&
	       !encoding_complete(core, &named) && named.config == encoding->config &&
	       named.extra_value == encoding->extra_value;
}

/* Whether some name has a raw event's code on both types of core. */
static bool means_the_same(const struct event_cpu *cpu, const struct event *event)
{
	struct core big = core_of(cpu, 0), small = core_of(cpu, 1);
	struct table_cursor cursor = event_table_begin(&big);
	struct table_event row;
	size_t position = 0;

	for (const char *name; (name = generic_next_name(&position));)
		if (generic_hardware(&big, name, &row.encoding) == GENERIC_FOUND &&
		    row.encoding.config == event->encodings[0].config &&
		    has_code(&small, name, &event->encodings[1]))
			return true;
	while (event_table_next(&cursor, &row))
		if (row.encoding.config == event->encodings[0].config &&
		    has_code(&small, row.name, &event->encodings[1]))
			return true;
	return false;
}

/*
 * A code that calls itself by a vendor's name counts where that name has it, and is refused if
 * it is another CPU's. Any other counts on a hybrid's efficient cores only if it means the same.
 */
static int check_raw(const struct event_cpu *cpu, const char *label, struct event *event)
{
	unsigned int agree = 0, differ = 0;

	for_each_core_type(type, *label ? event->core_types : 0) {
		const struct event_encoding *given = &event->encodings[type];
		struct core core = core_of(cpu, type);
		struct event_encoding named;

		if (!event_table_find(&core, label, &named) || !(named.config & SELECT_AMD_CODE))
			continue;
		if (((named.config ^ given->config) & SELECT_AMD_CODE) &&
		    ((named.config ^ given->other_config) & SELECT_AMD_CODE))
			differ |= BIT(type);
		else
			agree |= BIT(type);
	}
	if (differ && !agree)
		return error_input("%s has another code on this CPU (%s): give the name alone",
				   label, cpu_model_id(&cpu->model).text);
	if (agree)
		event->core_types = agree;
	else if (event->core_types == EVENT_BOTH_CORE_TYPES && !means_the_same(cpu, event))
		event->core_types = BIT(PMUBENCH_CORE_PERFORMANCE);
	return 0;
}

/* Leaves in @found what the last type of core that has the event made of it. */
static int parse_hardware(const struct event_cpu *cpu, const char *text, struct event *event,
			  struct spelled *found)
{
	for_each_core_type(type, cpu->core_types) {
		struct core core = core_of(cpu, type);
		struct spelled spelled;
		int err = spell_alternative(&core, text, &spelled);

		err = err ?: encoding_complete(&core, &spelled.encoding);
		/* What is wrong with a code on one type of core may be right on the other. */
		if (err == NOT_ON_CORE || (err && event->core_types && found->raw))
			continue;
		if (err)
			return err;
		if (event->core_types && spelled.modes && found->modes &&
		    spelled.modes != found->modes)
			return error_input("both types of core must count in the same modes");
		spelled.modes = spelled.modes ?: found->modes;
		event->core_types |= BIT(type);
		event->encodings[type] = spelled.encoding;
		*found = spelled;
	}
	if (!event->core_types)
		return -EINVAL;
	return found->raw ? check_raw(cpu, found->label, event) : 0;
}

/* From libpfm4's "CACHE-LL:READ:MISS:u" to "LLC-READ-MISS:u". */
static void respell_cache(char *text)
{
	static const char *const words[] = { ":READ", ":WRITE", ":PREFETCH", ":ACCESS", ":MISS" };
	char *cache = text + strlen("CACHE-"), *rest = strchrnul(cache, ':');

	if (!strncasecmp(cache, "MISSES", 6) || !strncasecmp(cache, "REFERENCES", 10))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (strncasecmp(rest, words[i], strlen(words[i])))
			continue;
		*rest = '-';
		rest += strlen(words[i]);
	}
	if (!strncasecmp(cache, "LL-", 3)) {
		cache[1] = 'C';
		*--cache = 'L';
	}
	memmove(text, cache, strlen(cache) + 1);
}

/* libpfm4 spells generic events "perf::CYCLES", or after the kernel's constants. */
static void respell_generic(char *text)
{
	size_t pmu = strncasecmp(text, "perf::", 6) ? 0 : 6;
	bool constant = !fnmatch("PERF_COUNT_[HS]W_*", text + pmu, FNM_CASEFOLD);
	const char *name = text + pmu + (constant ? strlen("PERF_COUNT_HW_") : 0);

	memmove(text, name, strlen(name) + 1);
	for (char *at = text; constant && (at = strchr(at, '_'));)
		*at = '-';
	if (constant && !strncasecmp(text, "CACHE-", 6))
		respell_cache(text);
}

static int parse_any(const struct event_cpu *cpu, const char *text, struct event *event,
		     struct spelled *found)
{
	char plain[SPELLING_MAX], copy[SPELLING_MAX], *modifiers = copy;
	enum perf_sw_ids software;

	*event = (struct event){};
	*found = (struct spelled){};
	if (strlen(text) >= sizeof(copy))
		return error_input("it is longer than %zu characters", sizeof(copy) - 1);
	snprintf(plain, sizeof(plain), "%s", text);
	respell_generic(plain);
	memcpy(copy, plain, sizeof(copy));
	if (!generic_software(trim(strsep(&modifiers, ":")), &software))
		return parse_hardware(cpu, plain, event, found);

	*event = (struct event){ .kind = EVENT_SOFTWARE,
				 .software = software,
				 .core_types = cpu->core_types };
	return modifiers ? spell_modes(modifiers, &found->modes) : 0;
}

int event_parse(const struct event_cpu *cpu, const char *text, struct event *event)
{
	struct event_cpu hurried = *cpu;
	struct spelled found;
	int err;

	hurried.hurried = true;
	err = parse_any(&hurried, text, event, &found);
	if (err && !cpu->hurried)
		err = parse_any(cpu, text, event, &found);
	if (!err && !*found.label && strlen(text) >= sizeof(event->name))
		err = error_input("it is too long to be its own name: add name=");
	if (err)
		return error_input("event '%.*s%s': %s", PMUBENCH_NAME_SIZE, text,
				   strlen(text) > PMUBENCH_NAME_SIZE ? "..." : "", error_message());
	snprintf(event->name, sizeof(event->name), "%s", *found.label ? found.label : text);
	event->modes = found.modes ?: PMUBENCH_MODE_ALL;
	event->modes_stated = found.modes;
	event->absent_types = cpu->core_types & ~event->core_types;
	return 0;
}
