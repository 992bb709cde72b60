// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "perfdata/alloc_codec.h"

#define MAX_NUMBER_BYTES 10
#define MAX_EVENT_BYTES (1 + 6 * MAX_NUMBER_BYTES + ALLOC_NAME_SIZE)

static inline uint8_t *put_number(uint8_t *to, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		*to++ = number | 0x80;
	*to++ = number;
	return to;
}

static inline uint64_t take_number(struct cursor *from)
{
	uint64_t number = 0;

	for (unsigned int shift = 0; from->left && shift < 64; shift += 7) {
		uint64_t byte = *from->at++;

		from->left--;
		number |= (byte & 0x7f) << shift;
		if (byte < 0x80)
			return number;
	}
	from->overrun = true;
	return 0;
}

static void put_record(struct writer *writer, const void *body, size_t body_size, const void *rest,
		       size_t rest_size)
{
	struct perf_event_header header = {
		.type = RECORD_IGNORED,
		.size = sizeof(header) + body_size + roundup(rest_size, sizeof(uint64_t)),
	};
	uint64_t *to = writer_reserve(writer, header.size);

	to[header.size / sizeof(*to) - 1] = 0;
	memcpy(mempcpy(mempcpy(to, &header, sizeof(header)), body, body_size), rest, rest_size);
}

void alloc_write_stack(struct writer *writer, uint32_t id, const uint64_t *frames, uint32_t depth)
{
	struct alloc_stack_body body = { ALLOC_STACK_MAGIC, id, depth };

	put_record(writer, &body, sizeof(body), frames, depth * sizeof(*frames));
}

void alloc_encoder_flush(struct alloc_encoder *encoder)
{
	struct alloc_batch_body *body = &encoder->body;

	if (body->size)
		put_record(encoder->writer, body, sizeof(*body), encoder->bytes, body->size);
	body->size = 0;
}

static void begin_batch(struct alloc_encoder *encoder, const struct alloc_event *event)
{
	alloc_encoder_flush(encoder);
	encoder->body = (struct alloc_batch_body){ ALLOC_EVENTS_MAGIC, event->pid,  event->tid,
						   event->time,	       event->time, 0 };
	encoder->address = encoder->cpu = 0;
}

void alloc_encode(struct alloc_encoder *encoder, const struct alloc_event *event)
{
	struct alloc_batch_body *body = &encoder->body;
	uint64_t step;
	uint8_t *to;

	if (!body->size || body->size > sizeof(encoder->bytes) - MAX_EVENT_BYTES ||
	    body->tid != event->tid || body->pid != event->pid || body->last_time > event->time)
		begin_batch(encoder, event);
	step = event->address - encoder->address;
	to = encoder->bytes + body->size;
	to = put_number(to, event->kind << 1 | (event->cpu != encoder->cpu));
	if (event->cpu != encoder->cpu)
		to = put_number(to, event->cpu);
	to = put_number(to, event->time - body->last_time);
	to = put_number(to, step << 1 ^ -(step >> 63));
	if (event->kind != ALLOC_FREE)
		to = put_number(to, event->size);
	if (alloc_begins(event->kind))
		to = put_number(to, event->stack);
	if (event->kind == ALLOC_REMAP)
		to = put_number(to, event->old_address);
	if (event->kind == ALLOC_NAME) {
		size_t length = strnlen(event->name, sizeof(event->name) - 1);

		to = mempcpy(put_number(to, length), event->name, length);
	}
	body->size = to - encoder->bytes;
	body->last_time = event->time;
	encoder->address = event->address;
	encoder->cpu = event->cpu;
}

bool alloc_decode(struct cursor *events, struct alloc_event *event)
{
	uint64_t tag = take_number(events), step;

	if (tag >> 1 >= ALLOC_KINDS)
		return false;
	event->kind = tag >> 1;
	if (tag & 1)
		event->cpu = take_number(events);
	event->time += take_number(events);
	step = take_number(events);
	event->address += step >> 1 ^ -(step & 1);
	event->size = event->kind != ALLOC_FREE ? take_number(events) : 0;
	event->stack = alloc_begins(event->kind) ? take_number(events) : 0;
	if (event->kind == ALLOC_REMAP)
		event->old_address = take_number(events);
	if (event->kind == ALLOC_NAME)
		cursor_text(cursor_take(events, take_number(events), 1), event->name,
			    sizeof(event->name));
	return !events->overrun && event->size <= UINT64_MAX - event->address;
}
