// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/units.h"
#include "cli/gpu_options.h"
#include "output/progress.h"

#define MOST_SIZE BIT(36)
#define MOST_DEVICES 65536

enum {
	OPTION_BESIDE = CLI_LONG_OPTION + 0x40,
	OPTION_SIZE,
	OPTION_DEVICE,
};

static const struct argp_option options[] = {
	{ "iterations", 'i', "N", 0, "Time N iterations (default: 1,000)", 0 },
	{ "memory", 'm', "SIZE", 0,
	  "Each colour's memory (default: $FGPU_COLOR_MEM_SIZE_ENV, or what the workloads need)",
	  0 },
	{ "beside", OPTION_BESIDE, "WORKLOAD,...", 0, "The interferers", 0 },
	{ "size", OPTION_SIZE, "SIZE", 0, "What a workload's pass touches (default: 4 times L2)",
	  0 },
	{ "device", OPTION_DEVICE, "N", 0, "Use GPU N (default: 0)", 0 },
	{},
};

static int add_name(struct names *names, const char *name)
{
	if (names->count == MOST_NAMES)
		return error_input("at most %d workloads can be named", MOST_NAMES);
	names->items[names->count++] = name;
	return 0;
}

static int add_names(struct names *names, char *list)
{
	int err = 0;

	while (list && !err) {
		list += strspn(list, " ");
		err = add_name(names, strsep(&list, ","));
	}
	return err;
}

static int parse_size(const char *text, uint64_t *size)
{
	int err = units_parse_bytes("--size", text, size);

	if (!err && (!*size || *size > MOST_SIZE))
		return error_input("--size '%s' is not between 1 byte and 64 GiB", text);
	return err;
}

/* "gpu:1" too, as tlb spells it. */
static int parse_device(const char *text, unsigned int *device)
{
	uint64_t number = 0;
	int err = 0;

	if (strcasecmp(text, "gpu") != 0)
		err = units_parse_count("--device", text + (strncasecmp(text, "gpu:", 4) ? 0 : 4),
					&number);
	if (!err && number >= MOST_DEVICES)
		return error_input("there is no GPU '%s'", text);
	*device = number;
	return err;
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct experiment *experiment = state->input;

	if (key == 'i' || key == 'm')
		cli_require(pmubench_gpu_option(&experiment->options, key, arg));
	else if (key == OPTION_BESIDE)
		cli_require(add_names(&experiment->beside, arg));
	else if (key == OPTION_SIZE)
		cli_require(parse_size(arg, &experiment->size));
	else if (key == OPTION_DEVICE)
		cli_require(parse_device(arg, &experiment->options.device));
	else if (key == ARGP_KEY_ARG)
		cli_require(add_name(&experiment->workloads, arg));
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

const struct argp gpu_argp = { .options = options, .parser = parse };

static bool show_progress(const char *stage, double done)
{
	progress_show(stage, done);
	return !cli_interrupted();
}

void gpu_experiment_init(struct experiment *experiment)
{
	*experiment = (struct experiment){ .progress = show_progress };
	cli_require(pmubench_gpu_defaults(&experiment->options));
	/* With the default of 8, two colours' streams could share a hardware queue and take turns.
	 */
	setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 0);
	cli_catch_interrupt();
}

static bool is_named(const struct names *names, const char *path)
{
	bool named = false;

	for (unsigned int i = 0; i < names->count && !named; i++) {
		struct task task;

		named = !task_init(&task, names->items[i]) &&
			cli_same_file(path, task.program.path);
		task_free(&task, NULL, 0);
	}
	return named;
}

int gpu_open_output(const struct experiment *experiment, struct output *output)
{
	if (!output->path)
		return 0;
	if (is_named(&experiment->workloads, output->path) ||
	    is_named(&experiment->beside, output->path))
		return error_input("%s is an input, and would be overwritten", output->path);
	return output_open(output);
}
