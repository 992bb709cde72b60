/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the files of the tlb command share. */
#ifndef CLI_TLB_H
#define CLI_TLB_H

#include "cli/cli.h"
#include "tlb/raw.h"

enum tlb_mode {
	MODE_CPU = 1 << 0,
	MODE_GPU = 1 << 1,
	MODE_RAW = 1 << 2,
	MODE_ANALYZE = 1 << 3,
};

struct tlb_command {
	enum tlb_mode mode;
	struct tlb_card_options card;
	struct tlb_raw_options raw;
	bool sharing;
	char **files;
	size_t file_count;
	struct output output, plot, save;
};

/* Exits on --help or a mistake. Looks for a card if nothing else decides the mode. */
void tlb_parse(int argc, char **argv, struct tlb_command *command);
/* Runs the raw sweep, writing its rows as they come. */
int tlb_print_raw(struct tlb_command *command);

#endif
