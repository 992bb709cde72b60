// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>

#include "base/error.h"
#include "gpu/harness.h"

const char *pmubench_gpu_error(void)
{
	return error_message();
}

void gpu_card_fall_back(struct pmubench_gpu *card)
{
	snprintf(card->fallback, sizeof(card->fallback), "%s", error_message());
	card->options.colouring = PMUBENCH_GPU_COMPUTE;
}

static int divide_by_side(struct pmubench_gpu *card)
{
	int err = gpu_sides_find(&card->gpu, &card->sms, &card->sides);

	if (!err)
		err = gpu_partition(&card->gpu, 2, &card->sides, &card->partition);
	if (err != -ENOTSUP)
		return err;
	gpu_card_fall_back(card);
	return gpu_partition_free(&card->gpu, &card->partition, 0);
}

static int survey(struct pmubench_gpu *card)
{
	struct gpu *gpu = &card->gpu;
	int l2_bytes, err = gpu_attribute(gpu, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, &l2_bytes);

	if (err)
		return err;
	card->l2_bytes = l2_bytes;
	err = gpu_census(gpu, gpu->stream, &card->sms);
	return err ? err : gpu_settle_clock(gpu, &card->clock);
}

int pmubench_gpu_open(const struct pmubench_gpu_options *options, struct pmubench_gpu **card)
{
	struct pmubench_gpu *new = calloc(1, sizeof(*new));
	int err;

	*card = NULL;
	if (!new)
		return error_nomem();
	new->options = *options;
	err = gpu_options_resolve(&new->options);
	if (!err)
		err = gpu_open(&new->gpu, options->device);
	if (!err && new->options.colouring != PMUBENCH_GPU_NONE)
		err = gpu_partition_supported();
	if (!err)
		err = survey(new);
	if (!err && gpu_colouring_has_sides(new->options.colouring))
		err = divide_by_side(new);
	if (!err && new->options.colouring == PMUBENCH_GPU_COMPUTE)
		err = gpu_partition(&new->gpu, new->options.colours, NULL, &new->partition);
	if (err)
		return gpu_card_close(new, err);
	*card = new;
	return 0;
}

int gpu_card_clear(struct pmubench_gpu *card, int err)
{
	/* All of them first: freeing one's memory would wait for the others, with no deadline. */
	for (struct pmubench_gpu_colour *colour = card->colours; colour; colour = colour->next)
		err = gpu_colour_drain(colour, err);
	while (card->colours)
		err = gpu_colour_destroy(card->colours, err);
	return err;
}

int gpu_card_close(struct pmubench_gpu *card, int err)
{
	if (!card)
		return err;
	err = gpu_card_clear(card, err);
	err = gpu_close(&card->gpu, gpu_partition_free(&card->gpu, &card->partition, err));
	free(card);
	return err;
}

int pmubench_gpu_close(struct pmubench_gpu *card)
{
	return gpu_card_close(card, 0);
}

enum pmubench_gpu_colouring pmubench_gpu_get_colouring(const struct pmubench_gpu *card)
{
	return card->options.colouring;
}

const char *pmubench_gpu_fallback(const struct pmubench_gpu *card)
{
	return *card->fallback ? card->fallback : NULL;
}
