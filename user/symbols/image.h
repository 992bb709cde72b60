/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A program, a library or the kernel: its symbols and source lines, read when first asked for. */
#ifndef SYMBOLS_IMAGE_H
#define SYMBOLS_IMAGE_H

#include <elfutils/libdw.h>

#include "perfdata/format.h"
#include "symbols/table.h"

struct build_id {
	uint8_t size; /* 0: there is none */
	uint8_t bytes[BUILD_ID_SIZE];
};

/* Where the recorded machine's files are. Either may be NULL. */
struct symbol_paths {
	const char *symfs, *kallsyms;
};

struct image {
	/* The caller sets these, and zeroes the rest. */
	const char *path;
	struct build_id build_id; /* as recorded */
	const struct symbol_paths *paths;
	uint64_t kernel_text; /* for the kernel: where _text was */
	bool ran_here;	      /* for the kernel: the host's name and release are ours */

	const char *trouble;   /* why it has no symbols */
	struct symbol unknown; /* stands for all that has no name */
	bool opened, has_tables, has_units;
	Elf *elf, *debug;
	Dwarf *dwarf;
	struct symbol_table functions, variables;
	uint64_t linked_text; /* for the kernel: _text among its symbols */
	struct unit_range *units;
	size_t unit_count;
};

/* Of the addresses that the linker gave. */
struct image_layout {
	uint64_t start, end;
	uint64_t bias; /* what the loader added */
};

struct source_frame {
	const char *function; /* NULL: the symbol's own. May be mangled. */
	const char *file;     /* NULL: not known */
	int line;
};

/* How an image lies whose code at file offset @offset is mapped at @start. */
bool image_layout(struct image *image, uint64_t start, uint64_t offset,
		  struct image_layout *layout);
/* @offset is from the start of the file, or from the kernel's _text. Never NULL. */
struct symbol *image_function(struct image *image, uint64_t offset);
/* @address is the linker's. NULL if no variable is there. */
struct symbol *image_variable(struct image *image, uint64_t address);
/* The code's line, then those of the calls that were inlined on the way. At least one. */
size_t image_frames(struct image *image, uint64_t offset, struct source_frame *frames, size_t room);
void image_close(struct image *image);

/* Between the files of this folder. */
bool image_address(struct image *image, uint64_t offset, uint64_t *address);
void image_find_file(struct image *image);
void image_find_debug_file(struct image *image);
void image_read_kallsyms(struct image *image);

/* Of the running kernel. */
struct build_id kernel_build_id(void);

#endif
