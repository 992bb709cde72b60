// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A colour: its stream, its memory and its timer. */
#include <stdlib.h>
#include <sys/param.h>

#include "base/error.h"
#include "base/units.h"
#include "gpu/harness.h"
#include "stats/random.h"

#define DEFAULT_BYTES BIT(30)
#define STAGING_BYTES BIT(22)

static int create_stream(struct pmubench_gpu_colour *colour, enum pmubench_gpu_colouring colouring)
{
	struct pmubench_gpu *card = colour->card;
	const struct gpu_part *part = &card->partition.parts[colour->index];
	CUstream stream;
	int err;

	if (colouring == PMUBENCH_GPU_NONE) {
		colour->sms = &card->sms;
		colour->context = card->gpu.context;
		err = gpu_call(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
	} else {
		colour->sms = &part->sms;
		err = gpu_call(cuCtxFromGreenCtx, &colour->context, part->green);
		if (!err)
			err = gpu_call(cuGreenCtxStreamCreate, &stream, part->green,
				       CU_STREAM_NON_BLOCKING, 0);
	}
	if (!err)
		colour->stream = stream;
	return err;
}

static int colour_pages(struct pmubench_gpu_colour *colour, bool control)
{
	struct pmubench_gpu *card = colour->card;
	size_t words = howmany(colour->memory.size / GPU_PAGE_BYTES, 32);
	uint32_t *pages = calloc(words, sizeof(*pages));
	uint64_t seed = colour->index;
	int err;

	if (!pages)
		return error_nomem();
	err = gpu_sides_of_pages(&card->gpu, &card->sides, &colour->memory, pages);
	for (size_t i = 0; i < words; i++)
		pages[i] ^= control ? (uint32_t)random_next(&seed) : colour->index ? UINT32_MAX : 0;
	if (!err)
		err = gpu_alloc_device(&card->gpu, words * sizeof(*pages), &colour->pages);
	if (!err)
		err = gpu_write(&card->gpu, colour->pages.address, pages, colour->pages.size);
	free(pages);
	colour->whole.pages = colour->pages.address;
	colour->whole.mask = card->sides.mask / PMUBENCH_GPU_CHUNK_BYTES;
	colour->whole.step = colour->whole.mask & -colour->whole.mask;
	/* A wrong bit in the hash puts half of each page's chunks on either side. */
	if (control)
		colour->whole.mask ^= 2 * colour->whole.step;
	return err;
}

/* Half of every page is on the other side, so a colour takes twice what it holds. */
static int create_memory(struct pmubench_gpu_colour *colour, enum pmubench_gpu_colouring colouring,
			 uint64_t bytes)
{
	const struct gpu_memory_kind kind = { .type = GPU_MEMORY_DEVICE };
	bool sided = gpu_colouring_has_sides(colouring);
	int err = gpu_alloc(&colour->card->gpu, &kind, roundup(bytes << sided, GPU_PAGE_BYTES),
			    &colour->memory);

	if (err && sided && error_is_input())
		return error_input("%s, and a colour takes twice its size", error_message());
	colour->whole.base = colour->memory.address;
	colour->whole.bytes = bytes;
	if (!err && sided)
		err = colour_pages(colour, colouring == PMUBENCH_GPU_CONTROL);
	return err ? err : gpu_alloc_pinned(STAGING_BYTES, &colour->staging);
}

int gpu_colour_create(struct pmubench_gpu *card, unsigned int index,
		      enum pmubench_gpu_colouring colouring, uint64_t bytes,
		      struct pmubench_gpu_colour **colour)
{
	struct pmubench_gpu_colour *new;
	int err;

	*colour = NULL;
	if (index >= card->options.colours)
		return error_input("there is no colour %u among %u, numbered from 0", index,
				   card->options.colours);
	new = malloc(sizeof(*new));
	if (!new)
		return error_nomem();
	*new = (struct pmubench_gpu_colour){ .card = card, .next = card->colours, .index = index };
	card->colours = new;
	err = create_memory(new, colouring, gpu_colour_room(bytes));
	if (!err)
		err = create_stream(new, colouring);
	if (!err)
		err = gpu_events_create(new, new->timer, ARRAY_SIZE(new->timer));
	if (err)
		return gpu_colour_destroy(new, err);
	*colour = new;
	return 0;
}

int pmubench_gpu_colour_create(struct pmubench_gpu *card, unsigned int index,
			       struct pmubench_gpu_colour **colour)
{
	uint64_t bytes = card->options.memory_bytes;

	return gpu_colour_create(card, index, card->options.colouring,
				 bytes ? bytes : DEFAULT_BYTES, colour);
}

int gpu_colour_wait(struct pmubench_gpu_colour *colour)
{
	return gpu_wait(&colour->card->gpu, colour->stream, GPU_WORK_NS);
}

int gpu_colour_drain(struct pmubench_gpu_colour *colour, int err)
{
	enum error_kind kind = error_is_input() ? ERROR_INPUT : ERROR_FAILURE;
	char message[1024];
	int waited;

	if (!colour->stream || colour->card->gpu.stuck)
		return err;
	snprintf(message, sizeof(message), "%s", error_message());
	waited = gpu_colour_wait(colour);
	if (err && waited)
		error_record(kind, "%s", message);
	return err ? err : waited;
}

int gpu_colour_destroy(struct pmubench_gpu_colour *colour, int err)
{
	struct pmubench_gpu_colour **link;
	struct gpu *gpu;

	if (!colour)
		return err;
	gpu = &colour->card->gpu;
	err = gpu_colour_drain(colour, err);
	err = gpu_events_destroy(colour, colour->timer, ARRAY_SIZE(colour->timer), err);
	if (colour->stream && !gpu->stuck)
		gpu_call_also(&err, cuStreamDestroy_v2, colour->stream);
	err = gpu_free(gpu, &colour->staging, err);
	err = gpu_free(gpu, &colour->pages, err);
	err = gpu_free(gpu, &colour->memory, err);
	for (link = &colour->card->colours; *link != colour;)
		link = &(*link)->next;
	*link = colour->next;
	free(colour);
	return err;
}

int pmubench_gpu_colour_destroy(struct pmubench_gpu_colour *colour)
{
	return gpu_colour_destroy(colour, 0);
}

struct CUstream_st *pmubench_gpu_stream(const struct pmubench_gpu_colour *colour)
{
	return colour->stream;
}

unsigned int pmubench_gpu_sm_count(const struct pmubench_gpu_colour *colour)
{
	return cpulist_count(colour->sms);
}

uint64_t gpu_colour_room(uint64_t bytes)
{
	return roundup(bytes, PMUBENCH_GPU_CHUNK_BYTES);
}

int pmubench_gpu_alloc(struct pmubench_gpu_colour *colour, uint64_t bytes,
		       struct pmubench_gpu_array *array)
{
	uint64_t left = colour->whole.bytes - colour->used;

	if (bytes > left)
		return error_set(ENOMEM, "colour %u has %s left of %s, too little for %s: raise -m",
				 colour->index, units_bytes(left).text,
				 units_bytes(colour->whole.bytes).text, units_bytes(bytes).text);
	*array = colour->whole;
	array->first = colour->used / PMUBENCH_GPU_CHUNK_BYTES;
	array->bytes = bytes;
	colour->used += gpu_colour_room(bytes);
	return 0;
}
