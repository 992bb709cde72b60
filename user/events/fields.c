// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Spellings that set an encoding's fields one by one: perf's terms and modifiers, and nanoBench. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "events/spelling.h"

#define QUOTES "'\""
#define DIGITS "0123456789"

enum field_kind {
	FIELD_SELECT,
	FIELD_EXTRA,
	FIELD_COUNTER,
	FIELD_IGNORED, /* it matters to sampling only */
};

static const struct field {
	const char *names[3]; /* perf's, nanoBench's, and as a modifier */
	enum field_kind kind;
	uint64_t where; /* bits of the select, or an MSR */
} fields[] = {
	{ { "event" }, FIELD_SELECT, SELECT_AMD_CODE },
	{ { "umask" }, FIELD_SELECT, SELECT_UMASK | SELECT_UMASK2 },
	{ { "cmask", "CMSK", "c" }, FIELD_SELECT, SELECT_CMASK },
	{ { "inv", "INV", "i" }, FIELD_SELECT, SELECT_INVERT },
	{ { "edge", "EDG", "e" }, FIELD_SELECT, SELECT_EDGE },
	{ { "any", "AnyT", "t" }, FIELD_SELECT, SELECT_ANY },
	{ { "eq" }, FIELD_SELECT, SELECT_EQUAL },
	{ { "config" }, FIELD_SELECT, UINT64_MAX },
	{ { "config1" }, FIELD_EXTRA, 0 },
	{ { "offcore_rsp", "MSR_RSP0" }, FIELD_EXTRA, PMUBENCH_MSR_OFFCORE_0 },
	{ { NULL, "MSR_RSP1" }, FIELD_EXTRA, PMUBENCH_MSR_OFFCORE_1 },
	{ { "frontend", "MSR_PF" }, FIELD_EXTRA, PMUBENCH_MSR_FRONT_END },
	{ { "ldlat", "MSR_3F6H" }, FIELD_EXTRA, MSR_LOAD_LATENCY },
	{ { NULL, "CTR" }, FIELD_COUNTER, 0 },
	{ { "period", "TakenAlone" }, FIELD_IGNORED, 0 },
	{ { "freq" }, FIELD_IGNORED, 0 },
};

enum dialect {
	DIALECT_PERF,
	DIALECT_NANOBENCH,
	DIALECT_MODIFIER
};

static const struct field *find_field(enum dialect dialect, const char *name, size_t length)
{
	for (const struct field *field = fields; field < fields + ARRAY_SIZE(fields); field++) {
		const char *known = field->names[dialect];

		if (known && strlen(known) == length && !strncasecmp(name, known, length))
			return field;
	}
	return NULL;
}

/* Decimal, or hexadecimal after 0x, as in perf: a leading zero does not mean octal. */
static int parse_number(const char *text, uint64_t *value)
{
	char *end;

	errno = 0;
	*value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	if (!strspn(text, DIGITS) || *end || errno)
		return error_input("'%s' is not a decimal number, or a hexadecimal one after 0x",
				   text);
	return 0;
}

static int set_select(const struct core *core, const char *name, uint64_t field, uint64_t value,
		      uint64_t *config)
{
	if (field != UINT64_MAX)
		field &= encoding_valid_bits(core);
	if (encoding_set(config, field, value))
		return 0;
	if (!field)
		return error_input("this CPU's events have no '%s' field", name);
	return error_input("%s 0x%" PRIx64 " does not fit the field, which has %d bits on this CPU",
			   name, value, __builtin_popcountll(field));
}

/* Without a @number the value is 1. */
static int set_field(const struct core *core, const struct field *field, const char *number,
		     struct event_encoding *encoding)
{
	uint64_t value = 1;
	int err = number ? parse_number(number, &value) : 0;

	if (err || field->kind == FIELD_IGNORED)
		return err;
	if (!number && (field->kind != FIELD_SELECT || field->where & (field->where - 1)))
		return error_input("'%s' needs a value", field->names[0] ?: field->names[1]);
	if (field->kind == FIELD_SELECT)
		return set_select(core, field->names[0], field->where, value, &encoding->config);
	if (field->kind == FIELD_EXTRA) {
		encoding->extra_msr = field->where;
		encoding->extra_value = value;
		encoding->pinned = false;
		return 0;
	}
	if (value >= PMUBENCH_FIXED)
		return error_input("there is no counter %" PRIu64, value);
	encoding->allowed = BIT(value);
	return 0;
}

static int set_label(const char *text, struct spelled *spelled)
{
	size_t length = strlen(text);

	if (length >= 2 && strchr(QUOTES, *text) && text[length - 1] == *text) {
		text++;
		length -= 2;
	}
	if (!length || length >= sizeof(spelled->label))
		return error_input("a name must have 1 to %zu characters",
				   sizeof(spelled->label) - 1);
	snprintf(spelled->label, sizeof(spelled->label), "%.*s", (int)length, text);
	return 0;
}

/* Cuts off the next term, which ends at a comma outside quotes. */
static char *next_term(char **rest)
{
	char *term = *rest, *end = term;

	while (*(end += strcspn(end, "," QUOTES)) && *end != ',')
		end = (strchr(end + 1, *end) ?: end) + 1;
	*rest = *end ? end + 1 : NULL;
	*end = '\0';
	return trim(term);
}

/* An event's name among the terms gives the fields that the others leave alone. */
static int take_named_event(const struct core *core, char *terms, struct spelled *spelled)
{
	bool named = false;

	spelled->raw = true;
	while (terms) {
		char *term = next_term(&terms);
		int err;

		if (!*term || strchr(term, '=') || find_field(DIALECT_PERF, term, strlen(term)))
			continue;
		if (named)
			return error_input("'%s' is not a term that pmubench knows", term);
		err = spell_name(core, term, spelled);
		if (err)
			return err;
		named = true;
	}
	return 0;
}

static int take_term(const struct core *core, char *term, struct spelled *spelled)
{
	const char *name = trim(strsep(&term, "=")), *value = term ? trim(term) : NULL;
	const struct field *field = find_field(DIALECT_PERF, name, strlen(name));

	if (value && !strcasecmp(name, "name"))
		return set_label(value, spelled);
	if (!field)
		return value ? error_input("'%s' is not a term that pmubench knows", name) : 0;
	/* Another code is another event, with rules of its own. */
	if (field->kind == FIELD_SELECT && field->where & (SELECT_CODE | SELECT_UMASK)) {
		spelled->encoding.allowed = 0;
		spelled->raw = true;
	}
	return set_field(core, field, value, &spelled->encoding);
}

int spell_terms(const struct core *core, char *terms, struct spelled *spelled)
{
	char copy[SPELLING_MAX];
	int err;

	snprintf(copy, sizeof(copy), "%s", terms);
	err = take_named_event(core, copy, spelled);
	while (!err && terms)
		err = take_term(core, next_term(&terms), spelled);
	return err;
}

bool is_nanobench(const char *text)
{
	size_t code = strspn(text, HEX_DIGITS);

	return code >= 2 && code <= 3 && text[code] == '.' &&
	       strspn(text + code + 1, HEX_DIGITS) == 2 && strchr(".:,;#}" BLANKS, text[code + 3]);
}

int spell_nanobench(const struct core *core, char *text, struct spelled *spelled)
{
	char *code = strsep(&text, BLANKS);
	struct event_encoding *encoding = &spelled->encoding;
	int err = set_select(core, "event", SELECT_AMD_CODE, strtoul(strsep(&code, "."), NULL, 16),
			     &encoding->config);

	encoding_set(&encoding->config, SELECT_UMASK, strtoul(strsep(&code, "."), NULL, 16));
	while (!err && code) {
		char *value = strsep(&code, "."), *name = strsep(&value, "=");
		const struct field *field = find_field(DIALECT_NANOBENCH, name, strlen(name));

		err = field ? set_field(core, field, value, encoding) :
			      error_input("'%s' is not one of nanoBench's fields", name);
	}
	/* There, CTR only keeps apart the users of one MSR, which assignment sees to. */
	if (encoding->extra_msr)
		encoding->allowed = 0;
	spelled->raw = true;
	return err || !text ? err : set_label(trim(text), spelled);
}

int spell_modes(const char *letters, unsigned int *modes)
{
	/* Intel's metrics have these words. As perf's letters, SUP would mean user mode. */
	if (!strcasecmp(letters, "SUP"))
		letters = "k";
	else if (!strcasecmp(letters, "USER"))
		letters = "u";
	/* Precision, pinning and the hypervisor's mode change no count on x86. */
	if (!*letters || letters[strspn(letters, "uUkKhpPDSW:")])
		return error_input("':%s' is not a modifier: use :u, :k or :uk", letters);
	*modes |= (strpbrk(letters, "uU") ? PMUBENCH_MODE_USER : 0) |
		  (strpbrk(letters, "kK") ? PMUBENCH_MODE_KERNEL : 0);
	if (!*modes && strchr(letters, 'h'))
		return error_input("x86 has no hypervisor mode to count in: use :u, :k or :uk");
	return 0;
}

int spell_modifiers(const struct core *core, char *modifiers, struct spelled *spelled)
{
	int err = 0;

	while (!err && modifiers) {
		const char *word = trim(strsep(&modifiers, ":"));
		const struct field *field = *word ? find_field(DIALECT_MODIFIER, word, 1) : NULL;

		if (field && strspn(word + 1, "=" DIGITS))
			err = set_field(core, field, word + 1 + (word[1] == '='),
					&spelled->encoding);
		else
			err = spell_modes(word, &spelled->modes);
	}
	return err;
}
