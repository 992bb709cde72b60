// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Opening a recording: its headers, events and features. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "perfdata/reader.h"

#define PIPE_HEADER_SIZE 16
#define MAX_EVENTS 4096

static int not_a_recording(const struct recording *recording)
{
	return error_input("%s is not a recording of pmubench or perf", recording->path);
}

static int damaged(const struct recording *recording, const char *part)
{
	return error_input("%s is damaged or cut short: cannot read its %s", recording->path, part);
}

static int map_descriptor(struct recording *recording, int fd)
{
	struct stat status;
	void *bytes;

	if (fstat(fd, &status))
		return error_sys("cannot read %s", recording->path);
	if (S_ISDIR(status.st_mode))
		return error_input(
			"%s is a folder; if perf made it, record without --threads and --kcore",
			recording->path);
	if (!S_ISREG(status.st_mode))
		return error_input("%s is not a regular file", recording->path);
	if (!status.st_size)
		return error_input("%s is empty", recording->path);
	bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (bytes == MAP_FAILED)
		return error_sys("cannot map %s", recording->path);
	recording->bytes = bytes;
	recording->size = status.st_size;
	return 0;
}

static int map_file(struct recording *recording)
{
	int err, fd = open(recording->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd < 0)
		return error_input(
			"cannot read %s: %s%s", recording->path, strerror(errno),
			errno == EACCES ? " (a recording is private to whoever made it)" : "");
	err = map_descriptor(recording, fd);
	close(fd);
	return err;
}

static struct cursor from(const struct recording *recording, uint64_t offset)
{
	struct cursor file = { .at = recording->bytes, .left = recording->size };

	cursor_take(&file, offset, 1);
	return file;
}

static struct cursor section(const struct recording *recording, struct file_section place)
{
	struct cursor rest = from(recording, place.offset);

	return cursor_take(&rest, place.size, 1);
}

static int read_header(struct recording *recording, struct file_header *header,
		       struct own_header *own)
{
	struct cursor file = from(recording, 0), start = file;

	cursor_copy(&start, header, PIPE_HEADER_SIZE);
	if (!memcmp(header->magic, "2ELIFREP", PERFDATA_MAGIC_SIZE))
		return error_input("%s is from a big-endian machine: read it with perf",
				   recording->path);
	if (memcmp(header->magic, PERFDATA_MAGIC, PERFDATA_MAGIC_SIZE))
		return not_a_recording(recording);
	if (header->size == PIPE_HEADER_SIZE)
		return error_input(
			"%s was recorded into a pipe: give perf record a file, with -o FILE",
			recording->path);

	cursor_copy(&file, header, sizeof(*header));
	if (file.overrun || header->size != sizeof(*header))
		return damaged(recording, "header");
	if (header->features[0] & BIT(FEATURE_DIR_FORMAT))
		return error_input(
			"%s is only a part of a recording: record without --threads and --kcore",
			recording->path);
	cursor_copy(&file, own, sizeof(*own));
	if (memcmp(own->magic, PERFDATA_OWN_MAGIC, PERFDATA_MAGIC_SIZE))
		*own = (struct own_header){};
	return 0;
}

static int read_event(struct recording *recording, struct cursor entry, uint64_t *id_bytes)
{
	struct preamble *preamble = &recording->preamble;
	struct cursor attr = cursor_take(&entry, entry.left - sizeof(struct file_section), 1), ids;
	struct file_event event = { .name = "an unnamed event" };
	struct file_section place;

	memcpy(&event.attr, attr.at, MIN(attr.left, sizeof(event.attr)));
	cursor_copy(&entry, &place, sizeof(place));
	ids = section(recording, place);
	/* Events that all named the same long list would take very long. */
	*id_bytes += ids.left;
	if (ids.overrun || *id_bytes > recording->size)
		return damaged(recording, "events");
	while (ids.left >= sizeof(uint64_t)) {
		uint64_t *index = idmap_slot(&recording->event_of_id, cursor_u64(&ids));

		if (!index)
			return error_nomem();
		*index = preamble->event_count + 1;
	}
	return array_append(preamble->events, preamble->event_count, event);
}

static int read_events(struct recording *recording, const struct file_header *header)
{
	struct cursor attrs = section(recording, header->attrs);
	uint64_t id_bytes = 0;
	int err = 0;

	if (header->attr_size < PERF_ATTR_SIZE_VER0 + sizeof(struct file_section) || !attrs.left ||
	    attrs.left % header->attr_size)
		return damaged(recording, "events");
	if (attrs.left / header->attr_size > MAX_EVENTS)
		return error_input("%s has more than %d events", recording->path, MAX_EVENTS);
	while (attrs.left && !err)
		err = read_event(recording, cursor_take(&attrs, header->attr_size, 1), &id_bytes);
	return err;
}

static int read_features(struct recording *recording, uint64_t present, struct cursor table)
{
	for (enum file_feature feature = 0; feature < FEATURE_LIMIT; feature++) {
		struct file_section place;
		struct cursor bytes;
		int err;

		if (!(present & BIT(feature)))
			continue;
		cursor_copy(&table, &place, sizeof(place));
		bytes = section(recording, place);
		if (table.overrun || bytes.overrun) {
			recording->cut = true;
			continue;
		}
		if (feature == FEATURE_BUILD_ID)
			recording->build_ids = bytes;
		/* perf leaves a section empty when it had nothing to say. */
		err = bytes.left ? feature_read(bytes, feature, &recording->preamble) : 0;
		if (err)
			return err == -EBADMSG ? damaged(recording, "description of the machine") :
						 err;
	}
	return machine_index(&recording->preamble.machine);
}

static json_t *read_json(const struct recording *recording, struct file_section place)
{
	struct cursor text = section(recording, place);
	json_t *value = json_loadb((const char *)text.at, text.left, 0, NULL);

	if (json_is_object(value))
		return value;
	json_decref(value);
	return NULL;
}

static int read_own_sections(struct recording *recording, const struct own_header *own)
{
	recording->preamble.settings = read_json(recording, own->settings);
	if (!recording->preamble.settings)
		return damaged(recording, "settings");
	recording->statistics = read_json(recording, own->statistics);
	recording->cut |= !recording->statistics;
	return read_features(recording, own->features, section(recording, own->feature_table));
}

int recording_open(struct recording *recording, const char *path)
{
	struct file_header header;
	struct own_header own;
	struct cursor rest;
	int err;

	*recording = (struct recording){ .path = path };
	err = map_file(recording) ?: read_header(recording, &header, &own);
	err = err ?: read_events(recording, &header);
	if (err)
		return err;

	recording->sample_time_at = sample_time_offset(&recording->preamble);
	rest = from(recording, header.data.offset);
	if (rest.overrun || header.data.offset < sizeof(header))
		return damaged(recording, "header");
	/* perf writes the size last. We write it each round, and a part of the next may follow. */
	recording->cut = header.data.size > rest.left ||
			 (own.size ? !own.statistics.size : !header.data.size);
	recording->data = cursor_take(&rest, recording->cut ? rest.left : header.data.size, 1);
	if (own.size)
		return read_own_sections(recording, &own);
	return read_features(recording, header.features[0], rest);
}

void recording_close(struct recording *recording)
{
	if (recording->bytes)
		munmap(recording->bytes, recording->size);
	while (recording->stack_count)
		free(recording->stacks[--recording->stack_count].frames);
	free(recording->stacks);
	idmap_free(&recording->event_of_id);
	json_decref(recording->statistics);
	preamble_free(&recording->preamble);
}
