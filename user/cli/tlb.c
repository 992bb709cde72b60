// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/tlb.h"
#include "output/plot.h"
#include "output/progress.h"
#include "tlb/cpu.h"
#include "tlb/read.h"

static int show_progress(const char *stage, double done)
{
	progress_show(stage, done);
	return cli_interrupted() ? error_set(EINTR, "interrupted") : 0;
}

/* Before the measurement, which a bad path would waste. */
static int open_outputs(struct tlb_command *command)
{
	struct output *outputs[] = { &command->output, &command->plot, &command->save };

	for (size_t i = 0; i < ARRAY_SIZE(outputs); i++) {
		const char *path = outputs[i]->path;
		int err = path ? output_open(outputs[i]) : 0;

		if (err)
			return err;
		for (size_t j = 0; j < i; j++)
			if (cli_same_file(path, outputs[j]->path))
				return error_input("%s is named for two outputs", path);
		for (size_t j = 0; j < command->file_count; j++)
			if (cli_same_file(path, command->files[j]))
				return error_input("%s is an input, and would be overwritten",
						   path);
	}
	return 0;
}

static int save_points(struct output *save, const struct tlb_answer *answer, int err)
{
	struct result points = {};
	int saved = 0;

	if (save->path && answer->sweep_count && answer->sweeps[0]->series.count) {
		tlb_report_points(answer, &points);
		saved = output_print(save, &points);
		result_free(&points);
	}
	return saved ? saved : err;
}

static int draw(struct tlb_command *command, const struct plot *plots, size_t count)
{
	int err = 0;

	for (size_t i = 0; i < count && command->output.format == OUTPUT_TABLE; i++) {
		fputc('\n', command->output.file);
		plot_text(command->output.file, &plots[i]);
	}
	if (command->plot.path) {
		err = count ? output_begin(&command->plot) :
			      error_input("--plot has nothing to draw: there is no sweep");
		if (!err)
			plot_svg(command->plot.file, plots, count);
		if (!err)
			err = output_flush(&command->plot);
	}
	return err ? err : output_flush(&command->output);
}

static int print_answer(struct tlb_command *command, struct tlb_answer *answer)
{
	struct plot plots[TLB_MAX_SWEEPS];
	size_t count = 0;
	int err;

	tlb_report(answer);
	err = output_print(&command->output, &answer->result);
	for (size_t i = 0; i < answer->sweep_count && !err; i++)
		if (answer->sweeps[i]->series.count)
			err = tlb_report_plot(answer->sweeps[i], &plots[count++]);
	if (!err)
		err = draw(command, plots, count);
	while (count)
		plot_free(&plots[--count]);
	return err;
}

static int find_answer(struct tlb_command *command)
{
	struct tlb_answer answer = {};
	int err;

	if (command->mode == MODE_ANALYZE)
		err = tlb_read(&answer, command->files, command->file_count);
	else if (command->mode == MODE_CPU)
		err = tlb_cpu_measure(&answer, show_progress);
	else
		err = tlb_gpu_measure(&answer, &command->card, command->sharing);
	progress_clear();
	if (err == -ENODEV || (err == -ENOTSUP && !gpu_image()))
		err = error_set(-err, "%s; --device cpu measures the CPU instead", error_message());
	/* A measurement cut short is worth keeping; half a file is not. */
	if (!err || command->mode != MODE_ANALYZE)
		err = save_points(&command->save, &answer, err);
	if (!err)
		err = print_answer(command, &answer);
	tlb_answer_free(&answer);
	return err;
}

int command_tlb(int argc, char **argv)
{
	struct tlb_command command;
	int err;

	tlb_parse(argc, argv, &command);
	command.card.progress = show_progress;
	if (command.mode != MODE_ANALYZE)
		cli_catch_interrupt();
	err = open_outputs(&command);
	if (!err)
		err = command.mode == MODE_RAW ? tlb_print_raw(&command) : find_answer(&command);
	progress_clear();
	free(command.files);

	if (!err)
		err = output_close(&command.output);
	if (!err)
		err = output_close(&command.plot);
	return cli_status(err ? err : output_close(&command.save));
}
