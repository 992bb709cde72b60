// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "perfdata/writer.h"

static int write_at(struct writer *writer, uint64_t offset, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size && !writer->err;) {
		ssize_t length =
			pwrite(writer->fd, (const char *)bytes + done, size - done, offset + done);

		if (length < 0)
			writer->err = error_sys("cannot write %s", writer->path);
		else
			done += length;
	}
	return writer->err;
}

/* What has been written to @file since @start. Pads it, so that the next section is aligned. */
static struct file_section end_section(FILE *file, uint64_t start)
{
	struct file_section section = { start, ftell(file) - start };

	while (ftell(file) % sizeof(uint64_t) && fputc(0, file) != EOF)
		continue;
	return section;
}

static struct file_section put_section(FILE *file, const void *items, size_t size, size_t count)
{
	uint64_t start = ftell(file);

	if (count)
		fwrite(items, size, count, file);
	return end_section(file, start);
}

static void put_attrs(struct writer *writer, FILE *file, const struct preamble *preamble)
{
	const struct file_event *event, *end = preamble->events + preamble->event_count;
	struct file_section ids = { ftell(file), 0 };
	uint64_t start;

	for (event = preamble->events; event < end; event++)
		put_section(file, event->ids, sizeof(*event->ids), event->id_count);
	start = ftell(file);
	for (event = preamble->events; event < end; event++) {
		ids.offset += ids.size;
		ids.size = event->id_count * sizeof(*event->ids);
		fwrite(&event->attr, sizeof(event->attr), 1, file);
		fwrite(&ids, sizeof(ids), 1, file);
	}
	writer->header.attr_size = sizeof(event->attr) + sizeof(ids);
	writer->header.attrs = end_section(file, start);
}

static int put_features(struct writer *writer, FILE *file, const struct preamble *preamble)
{
	for (enum file_feature feature = 0; feature < FEATURE_LIMIT; feature++) {
		uint64_t start = ftell(file);
		int err = feature_write(file, feature, preamble);
		struct file_section section = end_section(file, start);

		if (err)
			return err;
		if (section.size) {
			writer->own.features |= BIT(feature);
			writer->features[writer->feature_count++] = section;
		}
	}
	writer->own.feature_table = put_section(file, writer->features, sizeof(*writer->features),
						writer->feature_count);
	return 0;
}

static int put_preamble(struct writer *writer, FILE *file, const struct preamble *preamble)
{
	uint64_t start;
	int err;

	/* Only their room: the headers are filled in as the sections are placed. */
	fwrite(&writer->header, sizeof(writer->header), 1, file);
	fwrite(&writer->own, sizeof(writer->own), 1, file);
	put_attrs(writer, file, preamble);
	err = put_features(writer, file, preamble);
	start = ftell(file);
	if (!err && json_dumpf(preamble->settings, file, JSON_COMPACT))
		err = error_nomem();
	writer->own.settings = end_section(file, start);
	return err;
}

static int write_headers(struct writer *writer)
{
	struct {
		struct file_header header;
		struct own_header own;
	} both = { writer->header, writer->own };

	return write_at(writer, 0, &both, sizeof(both));
}

int writer_begin(struct writer *writer, int fd, const char *path, const struct preamble *preamble)
{
	char *bytes;
	size_t size;
	FILE *file = open_memstream(&bytes, &size);
	int err;

	if (!file)
		return error_nomem();
	memset(writer, 0, offsetof(struct writer, buffer));
	writer->fd = fd;
	writer->path = path;
	writer->sample_type = preamble->events->attr.sample_type;
	writer->header = (struct file_header){ PERFDATA_MAGIC, .size = sizeof(writer->header) };
	writer->own = (struct own_header){ PERFDATA_OWN_MAGIC, .size = sizeof(writer->own) };

	err = put_preamble(writer, file, preamble);
	if (ferror(file) | fclose(file))
		err = error_nomem();
	writer->header.data.offset = size;
	err = err ?: write_at(writer, 0, bytes, size) ?: write_headers(writer);
	free(bytes);
	return err;
}

void writer_flush(struct writer *writer)
{
	struct file_section *data = &writer->header.data;
	size_t size = writer->used * sizeof(*writer->buffer);

	if (!write_at(writer, data->offset + data->size, writer->buffer, size))
		data->size += size;
	writer->used = 0;
}

void writer_record(struct writer *writer, struct perf_event_header header, const void *body,
		   size_t size, const char *name, const struct record_origin *origin)
{
	/* To perf, an identifier of 0 means the first event. */
	uint64_t trailer[] = { origin->pid | (uint64_t)origin->tid << 32, origin->time, origin->cpu,
			       0 };
	size_t trailer_size = (writer->sample_type & PERF_SAMPLE_IDENTIFIER ? 4 : 3) * 8;
	size_t name_size = name ? roundup(strnlen(name, PATH_MAX - 1) + 1, 8) : 0;
	char *to;

	header.size = sizeof(header) + size + name_size + trailer_size;
	to = mempcpy(writer_reserve(writer, header.size), &header, sizeof(header));
	to = mempcpy(to, body, size);
	if (name) {
		strncpy(to, name, name_size - 1);
		to[name_size - 1] = '\0';
	}
	memcpy(to + name_size, trailer, trailer_size);
}

void writer_comm(struct writer *writer, const struct record_origin *origin, const char *name)
{
	struct comm_body body = { origin->pid, origin->tid };

	writer_record(writer, (struct perf_event_header){ .type = PERF_RECORD_COMM }, &body,
		      sizeof(body), name, origin);
}

void writer_lost(struct writer *writer, const struct record_origin *origin, uint64_t samples)
{
	writer_record(writer, (struct perf_event_header){ .type = PERF_RECORD_LOST_SAMPLES },
		      &samples, sizeof(samples), NULL, origin);
}

int writer_end_round(struct writer *writer)
{
	struct perf_event_header end = { .type = RECORD_FINISHED_ROUND, .size = sizeof(end) };

	if (!writer->used && writer->header.data.size == writer->round_start)
		return writer->err;
	memcpy(writer_reserve(writer, sizeof(end)), &end, sizeof(end));
	writer_flush(writer);
	writer->round_start = writer->header.data.size;
	return write_headers(writer);
}

int writer_finish(struct writer *writer, const json_t *statistics)
{
	char *text = json_dumps(statistics, JSON_COMPACT);
	size_t table_size = writer->own.feature_table.size;
	uint64_t end;

	if (!text)
		return error_nomem();
	writer_end_round(writer);
	end = writer->header.data.offset + writer->header.data.size;
	writer->header.features[0] = writer->own.features;
	writer->own.statistics = (struct file_section){ end + table_size, strlen(text) };
	write_at(writer, end, writer->features, table_size);
	write_at(writer, end + table_size, text, strlen(text));
	free(text);
	return write_headers(writer);
}
