/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What lies behind pmubench_gpu.h, for gpu-bench and gpu-isolate. */
#ifndef GPU_HARNESS_H
#define GPU_HARNESS_H

#include "gpu/partition.h"
#include "gpu/survey.h"
#include "pmubench_gpu.h"

/* The longest that anything put on a colour's stream may take. */
#define GPU_WORK_NS (60 * NSEC_PER_SEC)
#define GPU_COLOURINGS (PMUBENCH_GPU_CONTROL + 1)

extern const char *const gpu_colouring_names[GPU_COLOURINGS];

struct pmubench_gpu {
	struct gpu gpu;
	struct pmubench_gpu_options options; /* with the colouring and colours in effect */
	uint64_t l2_bytes;
	struct gpu_clock clock;
	struct cpulist sms;
	struct gpu_sides sides;
	struct gpu_partition partition;
	char fallback[256];
	struct pmubench_gpu_colour *colours;
};

struct pmubench_gpu_colour {
	struct pmubench_gpu *card;
	struct pmubench_gpu_colour *next;
	unsigned int index;
	const struct cpulist *sms;
	CUcontext context;
	CUstream stream;
	CUevent timer[2];
	bool timing;
	struct gpu_buffer memory, pages, staging;
	struct pmubench_gpu_array whole;
	uint64_t used;
};

static inline bool gpu_colouring_has_sides(enum pmubench_gpu_colouring colouring)
{
	return colouring == PMUBENCH_GPU_MEMORY || colouring == PMUBENCH_GPU_CONTROL;
}

/* Settles AUTO and the number of colours, and refuses what cannot be. */
int gpu_options_resolve(struct pmubench_gpu_options *options);
/* Gives up memory colouring, for the reason in error_message(). */
void gpu_card_fall_back(struct pmubench_gpu *card);
/* Destroys every colour. */
int gpu_card_clear(struct pmubench_gpu *card, int err);
/* Releases as pmubench_gpu_close() does, but keeps @err and its message if it is an error. */
int gpu_card_close(struct pmubench_gpu *card, int err);

/* With a size of its own, and any @colouring that asks no more of the card than its own does. */
int gpu_colour_create(struct pmubench_gpu *card, unsigned int index,
		      enum pmubench_gpu_colouring colouring, uint64_t bytes,
		      struct pmubench_gpu_colour **colour);
int gpu_colour_destroy(struct pmubench_gpu_colour *colour, int err);
/* What an array of @bytes takes of a colour's memory. */
uint64_t gpu_colour_room(uint64_t bytes);
int gpu_colour_wait(struct pmubench_gpu_colour *colour);
/* Waits on the way out: keeps @err and its message if it is an error. */
int gpu_colour_drain(struct pmubench_gpu_colour *colour, int err);

/* Events for the colour's stream. @events comes zeroed; destroy them after a failure too. */
int gpu_events_create(const struct pmubench_gpu_colour *colour, CUevent *events, size_t count);
int gpu_events_destroy(const struct pmubench_gpu_colour *colour, CUevent *events, size_t count,
		       int err);
int gpu_events_ns(CUevent start, CUevent end, double *ns);

/* Pinned memory, as gpu_colour_copy() takes it. */
struct pmubench_gpu_array gpu_plain_array(const struct gpu_buffer *buffer);
/* Queues a copy of @bytes. */
int gpu_colour_copy(const struct pmubench_gpu_colour *colour, struct pmubench_gpu_array to,
		    struct pmubench_gpu_array from, uint64_t bytes);

#endif
