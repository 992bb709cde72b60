// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/units.h"
#include "gpu/harness.h"

#define DEFAULT_ITERATIONS 1000
#define MOST_MEMORY BIT(40)

const char *const gpu_colouring_names[GPU_COLOURINGS] = {
	[PMUBENCH_GPU_AUTO] = "auto",	    [PMUBENCH_GPU_NONE] = "none",
	[PMUBENCH_GPU_COMPUTE] = "compute", [PMUBENCH_GPU_MEMORY] = "memory",
	[PMUBENCH_GPU_CONTROL] = "control",
};

static int set_colour(struct pmubench_gpu_options *options, const char *what, const char *text)
{
	uint64_t colour;
	int err = units_parse_count(what, text, &colour);

	if (err)
		return err;
	if (colour >= PMUBENCH_GPU_MAX_COLOURS)
		return error_input("%s '%s' is not a colour from 0 to %d", what, text,
				   PMUBENCH_GPU_MAX_COLOURS - 1);
	options->colour = colour;
	if (!options->colours)
		options->colours = 2;
	return 0;
}

static int set_memory(struct pmubench_gpu_options *options, const char *what, const char *text)
{
	int err = units_parse_bytes(what, text, &options->memory_bytes);

	if (!err && (!options->memory_bytes || options->memory_bytes > MOST_MEMORY))
		return error_input("%s '%s' is not between 1 byte and 1 TiB", what, text);
	return err;
}

int pmubench_gpu_defaults(struct pmubench_gpu_options *options)
{
	const char *colour = getenv("FGPU_COLOR_ENV"), *memory = getenv("FGPU_COLOR_MEM_SIZE_ENV");
	int err = 0;

	*options = (struct pmubench_gpu_options){ .iterations = DEFAULT_ITERATIONS };
	if (colour && *colour)
		err = set_colour(options, "FGPU_COLOR_ENV", colour);
	if (!err && memory && *memory)
		err = set_memory(options, "FGPU_COLOR_MEM_SIZE_ENV", memory);
	return err;
}

int pmubench_gpu_option(struct pmubench_gpu_options *options, int flag, const char *value)
{
	int err;

	if (flag == 'k') {
		options->kernels_only = true;
		return 0;
	}
	if (!value)
		return error_input("-%c needs a value", flag);
	if (flag == 'c')
		return set_colour(options, "-c", value);
	if (flag == 'm')
		return set_memory(options, "-m", value);
	if (flag != 'i')
		return error_input("-%c is not -c, -m, -i or -k", flag);
	err = units_parse_count("-i", value, &options->iterations);
	return err || options->iterations ? err : error_input("-i must be at least 1");
}

/* "-c 1" or "-c1", but not a program's own "-check". */
static bool takes_value(const char *word)
{
	return word[0] == '-' && word[1] && strchr("cmi", word[1]) && strchr("0123456789", word[2]);
}

/* By hand, because getopt's state is the program's. */
int pmubench_gpu_parse(struct pmubench_gpu_options *options, int *argc, char **argv)
{
	int err = pmubench_gpu_defaults(options), kept = *argc > 0;
	bool ended = false;

	for (int i = 1; i < *argc; i++) {
		const char *word = argv[i];

		ended = ended || err || !strcmp(word, "--");
		if (!ended && !strcmp(word, "-k"))
			err = pmubench_gpu_option(options, 'k', NULL);
		else if (!ended && takes_value(word))
			err = pmubench_gpu_option(options, word[1], word[2] ? word + 2 : argv[++i]);
		else
			argv[kept++] = argv[i];
	}
	argv[kept] = NULL;
	*argc = kept;
	return err;
}

int gpu_options_resolve(struct pmubench_gpu_options *options)
{
	static const uint32_t zeros[ARRAY_SIZE(options->reserved)];

	if (memcmp(options->reserved, zeros, sizeof(zeros)) ||
	    (unsigned int)options->colouring >= GPU_COLOURINGS ||
	    options->memory_bytes > MOST_MEMORY)
		return error_input("the options hold a value that this library does not know");
	if (options->colouring == PMUBENCH_GPU_AUTO && !options->colours)
		options->colouring = PMUBENCH_GPU_NONE;
	if (!options->colours)
		options->colours = 2;
	if (options->colouring == PMUBENCH_GPU_AUTO)
		options->colouring =
			options->colours == 2 ? PMUBENCH_GPU_MEMORY : PMUBENCH_GPU_COMPUTE;

	if (options->colours < 2 || options->colours > PMUBENCH_GPU_MAX_COLOURS)
		return error_input("there can be 2 to %d colours, not %u", PMUBENCH_GPU_MAX_COLOURS,
				   options->colours);
	if (gpu_colouring_has_sides(options->colouring) && options->colours != 2)
		return error_input("memory has 2 colours, one for each side of L2, not %u",
				   options->colours);
	if (options->colour >= options->colours)
		return error_input("there is no colour %u among %u, numbered from 0",
				   options->colour, options->colours);
	return 0;
}
