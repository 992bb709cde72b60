// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* libpmubench-gpu as a program uses it. Takes the four flags, and prints what it finds. */
#include <err.h>
#include <errno.h>
#include <string.h>

#include "pmubench_gpu.h"
#include "stats/random.h"

/* More than is staged at once, and no multiple of 16. */
#define BYTES (5 * 1024 * 1024 + 5)

#define EXPECT(condition)                                                    \
	do {                                                                 \
		if (!(condition))                                            \
			errx(1, "%s: %s", #condition, pmubench_gpu_error()); \
	} while (0)

static unsigned char sent[BYTES], received[BYTES];

static void round_trip(struct pmubench_gpu_colour *colour)
{
	struct pmubench_gpu_array first, second, third;
	uint64_t seed = 1;

	for (size_t i = 0; i < BYTES; i++)
		sent[i] = (unsigned char)random_next(&seed);
	/* Past the pages that one word of the table describes. */
	EXPECT(!pmubench_gpu_alloc(colour, 62 << 20, &third));
	EXPECT(!pmubench_gpu_alloc(colour, 100, &first));
	EXPECT(!pmubench_gpu_alloc(colour, BYTES, &second));
	EXPECT(pmubench_gpu_alloc(colour, UINT64_MAX, &third) == -ENOMEM);
	EXPECT(!pmubench_gpu_upload(colour, &second, sent, BYTES));
	EXPECT(!pmubench_gpu_upload(colour, &first, received, 100));
	EXPECT(pmubench_gpu_upload(colour, &first, received, 101) == -EINVAL);
	/* A short copy leaves the rest of its 16 bytes alone. */
	memset(sent, 0, 3);
	EXPECT(!pmubench_gpu_upload(colour, &second, received, 3));
	EXPECT(!pmubench_gpu_download(colour, received, &second, BYTES));
	EXPECT(!memcmp(sent, received, BYTES));
}

int main(int argc, char **argv)
{
	struct pmubench_gpu_colour *colour, *other;
	struct pmubench_gpu_stats stats = {};
	struct pmubench_gpu_options options;
	struct pmubench_gpu *card;
	double ns;

	EXPECT(!pmubench_gpu_parse(&options, &argc, argv));
	printf("%u %ju %ju %d:", options.colour, (uintmax_t)options.memory_bytes,
	       (uintmax_t)options.iterations, options.kernels_only);
	while (*++argv)
		printf(" %s", *argv);
	putchar('\n');

	EXPECT(!pmubench_gpu_open(&options, &card));
	EXPECT(pmubench_gpu_colour_create(card, 2, &other) == -EINVAL && !other);
	EXPECT(!pmubench_gpu_colour_create(card, !options.colour, &other));
	EXPECT(!pmubench_gpu_colour_create(card, options.colour, &colour));
	EXPECT(!pmubench_gpu_colour_destroy(other));
	round_trip(colour);
	EXPECT(pmubench_gpu_stop(colour, &ns) == -EINVAL);
	EXPECT(!pmubench_gpu_close(card) && !pmubench_gpu_close(NULL));

	EXPECT(!pmubench_gpu_stats_print(&stats, "None", stdout));
	for (int us = 101; us; us--)
		EXPECT(!pmubench_gpu_stats_add(&stats, 1000.0 * us));
	EXPECT(!pmubench_gpu_stats_print(&stats, "Some", stdout));
	pmubench_gpu_stats_free(&stats);
	return 0;
}
