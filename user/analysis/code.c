// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <sys/utsname.h>

#include "analysis/code.h"
#include "base/error.h"

#define KERNEL_PATH "[kernel.kallsyms]"
#define MISC_BUILD_ID_SIZE BIT(15)

/* An entry of perf's feature section, before the path. */
struct build_id_entry {
	struct perf_event_header header;
	uint32_t pid;
	uint8_t bytes[BUILD_ID_SIZE], size, reserved[3];
};

const char *short_path(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

static int read_build_ids(struct code *code, struct cursor section)
{
	while (section.left) {
		struct build_id_entry entry;
		char path[PATH_MAX];
		struct build_id *id;
		const char *text;

		cursor_copy(&section, &entry, sizeof(entry));
		if (entry.header.size < sizeof(entry))
			break;
		cursor_text(cursor_take(&section, entry.header.size - sizeof(entry), 1), path,
			    sizeof(path));
		text = keyed_text(&code->texts, path);
		id = text ? keyed_get(&code->build_ids, (uintptr_t)text, sizeof(*id)) : NULL;
		if (!id)
			return error_nomem();
		id->size = entry.header.misc & MISC_BUILD_ID_SIZE ? MIN(entry.size, BUILD_ID_SIZE) :
								    BUILD_ID_SIZE;
		memcpy(id->bytes, entry.bytes, id->size);
	}
	return 0;
}

int code_begin_recording(struct code *code, const struct recording *recording)
{
	const struct machine *machine = &recording->preamble.machine;
	struct utsname here;

	code->nowhere.path = "[unknown]";
	code->nowhere.paths = &code->paths;
	code->kernel = NULL;
	code->ran_here = !uname(&here) && !strcmp(here.nodename, machine->hostname) &&
			 !strcmp(here.release, machine->release);
	keyed_free(&code->build_ids);
	return read_build_ids(code, recording->build_ids);
}

static struct image *get_image(struct code *code, const char *path, const struct build_id *given,
			       uint64_t kernel_text)
{
	const struct build_id none = {}, *id = given->size ? given : NULL;
	uint64_t key = key_pair(path, kernel_text);
	struct image *image;

	id = id ?: keyed_find(&code->build_ids, (uintptr_t)path);
	id = id ?: &none;
	for (size_t i = 0; i < BUILD_ID_SIZE; i++)
		key = key_mix(key, id->bytes[i]);
	image = keyed_get(&code->images, key, sizeof(*image));
	if (image && !image->path)
		*image = (struct image){ path, *id, &code->paths, kernel_text,
					 .ran_here = code->ran_here };
	return image;
}

struct image *code_image(struct code *code, const char *path, const struct build_id *id)
{
	return get_image(code, path, id, 0);
}

int code_set_kernel(struct code *code, uint64_t text, const struct build_id *id)
{
	const char *path = keyed_text(&code->texts, KERNEL_PATH);

	code->kernel = path ? get_image(code, path, id, text) : NULL;
	memset(code->cache, 0, sizeof(code->cache));
	return code->kernel ? 0 : error_nomem();
}

static struct location *get_location(struct code *code, struct image *image, uint64_t offset)
{
	struct location *location =
		keyed_get(&code->locations, key_pair(image, offset), sizeof(*location));

	if (location) {
		location->image = image;
		location->offset = offset;
	}
	return location;
}

struct location *code_search(struct code *code, struct process *process, uint64_t ip)
{
	const struct range *mapping = NULL;

	if (ip >> 63) {
		if (!code->kernel && code_set_kernel(code, 0, &(struct build_id){}))
			return NULL;
		return get_location(code, code->kernel, ip - code->kernel->kernel_text);
	}
	if (process->layers)
		mapping = ranges_find(&process->layers[LAYER_MAPPINGS], ip);
	if (mapping && mapping->image)
		return get_location(code, mapping->image, ip - mapping->origin);
	return get_location(code, &code->nowhere, 0);
}

const char *code_line(struct code *code, struct location *location)
{
	struct source_frame frame;
	char text[PATH_MAX] = "";

	if (location->line)
		return location->line;
	image_frames(location->image, location->offset, &frame, 1);
	if (frame.file)
		snprintf(text, sizeof(text), "%s:%d", frame.file, frame.line);
	return location->line = keyed_text(&code->texts, text);
}

void code_free(struct code *code)
{
	for (size_t i = 0; i < code->images.count; i++)
		image_close(code->images.items[i]);
	image_close(&code->nowhere);
	keyed_free(&code->images);
	keyed_free(&code->locations);
	keyed_free(&code->build_ids);
	keyed_free(&code->texts);
}
