/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The options that gpu-bench and gpu-isolate share. */
#ifndef CLI_GPU_OPTIONS_H
#define CLI_GPU_OPTIONS_H

#include "cli/cli.h"
#include "gpubench/experiment.h"

/* A child parser, whose input is a struct experiment. It takes the workloads' names too. */
extern const struct argp gpu_argp;

/* Call before parsing. */
void gpu_experiment_init(struct experiment *experiment);
/* Opens @output early, unless it is a kernel's file. */
int gpu_open_output(const struct experiment *experiment, struct output *output);

#endif
