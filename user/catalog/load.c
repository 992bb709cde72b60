// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Turns the JSON of Linux's pmu-events, or of Intel's perfmon, into the lines of events/table.h. */
#include <ctype.h>
#include <dirent.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "catalog/catalog.h"
#include "events/core.h"

#define FILE_BYTES_MAX (64 << 20)
#define NOT_SAID (-1)

struct loader {
	const struct event_cpu *cpu;
	int type; /* of events that name no unit, or NOT_SAID */
	FILE *lines[EVENT_CORE_TYPES];
	size_t count;
};

/* A field holds a number or a list of them, as text; one that is missing is 0. */
struct numbers {
	uint64_t first, small; /* small: a bit for each that could be a general counter */
	size_t count;
};

static int get_numbers(const json_t *event, const char *key, struct numbers *numbers)
{
	const json_t *field = json_object_get(event, key);
	const char *text = json_string_value(field) ?: "";
	char *end;

	*numbers = (struct numbers){ .first = json_integer_value(field) };
	if (field && !json_is_string(field) && !json_is_integer(field) && !json_is_null(field))
		return error_input("its %s is not a number", key);
	while (*(text += strspn(text, ", "))) {
		uint64_t number = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);

		if (!isdigit(*text) || !strchr(", ", *end))
			return error_input("its %s, '%s', is not a number", key,
					   json_string_value(field));
		if (!numbers->count++)
			numbers->first = number;
		numbers->small |= number < PMUBENCH_FIXED ? BIT(number) : 0;
		text = end;
	}
	return 0;
}

static int get_config(const json_t *event, uint64_t *config)
{
	static const struct {
		const char *key;
		uint64_t field;
	} parts[] = {
		{ "EventCode", SELECT_AMD_CODE }, { "UMask", SELECT_UMASK | SELECT_UMASK2 },
		{ "UMaskExt", SELECT_UMASK2 },	  { "CounterMask", SELECT_CMASK },
		{ "Invert", SELECT_INVERT },	  { "EdgeDetect", SELECT_EDGE },
		{ "AnyThread", SELECT_ANY },	  { "Equal", SELECT_EQUAL },
	};
	struct numbers numbers;

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		int err = get_numbers(event, parts[i].key, &numbers);

		if (err)
			return err;
		if (numbers.first && !encoding_set(config, parts[i].field, numbers.first))
			return error_input("its %s is too large", parts[i].key);
	}
	return 0;
}

static int write_line(FILE *lines, const char *name, const json_t *event)
{
	const char *counter = json_string_value(json_object_get(event, "Counter"));
	struct numbers counters = {}, msr, value;
	uint64_t config = 0;
	int err = get_config(event, &config)		       ?:
			  get_numbers(event, "MSRIndex", &msr) ?:
			  get_numbers(event, "MSRValue", &value);

	/* A fixed counter is known by its code. */
	if (!err && counter && strncasecmp(counter, "fixed", 5))
		err = get_numbers(event, "Counter", &counters);
	if (err)
		return err;
	if (!*name || strlen(name) >= PMUBENCH_NAME_SIZE || *name == '@')
		return error_input("its name is unusable");
	for (; *name; name++)
		fputc(isgraph(*name) ? tolower(*name) : '_', lines);
	fprintf(lines, " 1 %" PRIx64 " %" PRIx64, config, counters.small);
	if (msr.first)
		fprintf(lines, " %" PRIx64 "%s %" PRIx64, msr.first, msr.count > 1 ? "+" : "",
			value.first);
	fputc('\n', lines);
	return 0;
}

static int load_event(struct loader *loader, const json_t *event)
{
	const char *name = json_string_value(json_object_get(event, "EventName"));
	const char *unit = json_string_value(json_object_get(event, "Unit")) ?: "cpu";
	int type = loader->type, err;

	if (!strcmp(unit, "cpu_core") || !strcmp(unit, "cpu_atom"))
		type = !strcmp(unit, "cpu_atom");
	else if (strcmp(unit, "cpu"))
		return 0;
	/* Metrics have no EventName, and references to other files no code. */
	if (!name || (!json_object_get(event, "EventCode") && !json_object_get(event, "UMask")))
		return 0;
	if (type == NOT_SAID)
		return error_input(
			"it does not say which type of core it is for: put core= or atom= before the path");
	if (!(loader->cpu->core_types & BIT(type)))
		return 0;
	loader->count++;
	err = write_line(loader->lines[type], name, event);
	return err ? error_input("event '%.100s': %s", name, error_message()) : 0;
}

static int parse_file(FILE *file, json_t **root)
{
	char start[3];
	json_error_t fault;

	if (fseek(file, 0, SEEK_END) || ftell(file) > FILE_BYTES_MAX)
		return error_input("it is not a plain file of at most 64 MiB");
	rewind(file);
	if (fread(start, sizeof(start), 1, file) != 1 ||
	    memcmp(start, "\xef\xbb\xbf", sizeof(start)))
		rewind(file);
	*root = json_loadf(file, 0, &fault);
	return *root ? 0 : error_input("line %d is not JSON in UTF-8: %s", fault.line, fault.text);
}

static int load_file(struct loader *loader, const char *path)
{
	FILE *file = fopen(path, "re");
	json_t *root = NULL, *events;
	int err;

	if (!file)
		return error_input("cannot read %s: %m", path);
	err = parse_file(file, &root);
	fclose(file);
	events = json_object_get(root, "Events") ?: root;
	for (size_t i = 0; !err && i < json_array_size(events); i++)
		err = load_event(loader, json_array_get(events, i));
	json_decref(root);
	return err ? error_input("%s: %s", path, error_message()) : 0;
}

static int is_json(const struct dirent *entry)
{
	return !fnmatch("*.json", entry->d_name, FNM_CASEFOLD | FNM_PERIOD);
}

static int load_path(struct loader *loader, const char *path)
{
	struct dirent **entries;
	int count = scandir(path, &entries, is_json, alphasort), err = 0;

	if (count < 0)
		return load_file(loader, path);
	for (int i = 0; i < count; i++) {
		char file[PATH_MAX];

		snprintf(file, sizeof(file), "%s/%s", path, entries[i]->d_name);
		err = err ?: load_file(loader, file);
		free(entries[i]);
	}
	free(entries);
	return err;
}

/* Steps over "core=" or "atom=". */
static int take_type(const struct event_cpu *cpu, const char **path)
{
	for_each_core_type(type, EVENT_BOTH_CORE_TYPES) {
		size_t length = strlen(event_core_type_name(type));

		if (!strncmp(*path, event_core_type_name(type), length) && (*path)[length] == '=') {
			*path += length + 1;
			return type;
		}
	}
	return cpu->core_types == EVENT_BOTH_CORE_TYPES ? NOT_SAID : __builtin_ctz(cpu->core_types);
}

int catalog_load(struct event_cpu *cpu, const char *path)
{
	struct loader loader = { .cpu = cpu, .type = take_type(cpu, &path) };
	size_t sizes[EVENT_CORE_TYPES];
	int err = 0;

	for_each_core_type(type, cpu->core_types) {
		char *earlier = cpu->tables[type];

		cpu->tables[type] = NULL;
		loader.lines[type] = open_memstream(&cpu->tables[type], &sizes[type]);
		if (!loader.lines[type] || fputs(earlier ?: "\n", loader.lines[type]) < 0)
			err = error_nomem();
		free(earlier);
	}
	err = err ?: load_path(&loader, path);
	for_each_core_type(type, cpu->core_types)
		if (loader.lines[type] && fclose(loader.lines[type]))
			err = error_nomem();
	if (!err && !loader.count)
		err = error_input("%s holds no event for this CPU's cores", path);
	return err;
}
