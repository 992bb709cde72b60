// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The raw sweep's CSV. Its columns and spellings are tlb-latency's, for the sake of plot scripts.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/utsname.h>

#include "base/error.h"
#include "cli/tlb.h"
#include "output/progress.h"
#include "output/terminal.h"

static const char header[] =
	"hostname,device_type,device_codename,device_id,memory_type,memory_location,page_type,"
	"range_bytes,stride_bytes,threads,grid_size,block_size,iotlb_flush,throttle_reasons,"
	"clock_rate_mhz,cycle_counter_overhead_cycles,stride_id,tlb_status,index_bytes,cycles,ns\n";

/* The 16 columns that all the rows of a point share. The caller frees the text. */
static char *format_prefix(const struct tlb_command *command, const struct tlb_raw_point *point)
{
	const struct gpu_memory_kind *memory = &command->card.memory;
	struct gpu_throttle_text reasons = gpu_throttle_names(point->throttle);
	struct utsname host;
	char *prefix = NULL;
	size_t size;
	FILE *text = uname(&host) ? NULL : open_memstream(&prefix, &size);

	if (!text)
		return NULL;
	output_csv_text(text, host.nodename);
	fputs(",GPU,", text);
	output_csv_text(text, point->card->gpu.name);
	fprintf(text, ",%u,%s,%u,%s,%" PRIu64 ",%" PRIu64 ",,1,1,%s,", command->card.ordinal,
		gpu_memory_names[memory->type], memory->node, gpu_page_names[memory->pages],
		point->stride * point->count, point->stride,
		command->raw.iotlb_flush ? "true" : "false");
	/* tlb-latency ends every list with None. */
	if (point->throttle_known)
		fprintf(text, "%s%sNone", reasons.text, *reasons.text ? "|" : "");
	fprintf(text, ",%u,%" PRIu64 ",", point->clock_mhz, point->card->clock.read_cycles);
	if (!fclose(text))
		return prefix;
	free(prefix);
	return NULL;
}

static int begin(struct output *output, const struct tlb_card *card)
{
	int err = output_begin(output);

	progress_clear();
	if (err)
		return err;
	output_message("measuring from SM %u, at %.0f MHz%s", card->sm, card->clock.mhz,
		       card->clock.steady ? "" : " (not steady)");
	fputs(header, output->file);
	return 0;
}

static int print_point(const struct tlb_raw_point *point, void *context)
{
	struct tlb_command *command = context;
	struct output *output = &command->output;
	int err = output->continued ? 0 : begin(output, point->card);
	char *prefix;

	if (err)
		return err;
	prefix = format_prefix(command, point);
	if (!prefix)
		return error_nomem();
	if (terminal_columns(output->file))
		progress_clear();
	for (uint64_t id = 0; id < point->count * command->raw.laps; id++) {
		uint64_t cycles = point->cycles[id];

		fprintf(output->file, "%s%" PRIu64 ",%s,%" PRIu64 ",%" PRIu64 ",%" PRIu64 "\n",
			prefix, id, id < point->count ? "cold" : "warm",
			id % point->count * point->stride, cycles,
			1000 * cycles / point->clock_mhz);
	}
	free(prefix);
	return output_flush(output);
}

int tlb_print_raw(struct tlb_command *command)
{
	return tlb_raw_sweep(&command->card, &command->raw, print_point, command);
}
