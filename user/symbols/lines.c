// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Source lines, from DWARF. */
#include <dwarf.h>

#include "base/array.h"
#include "symbols/image.h"

struct unit_range {
	uint64_t start, end;
	Dwarf_Die unit;
};

static int by_start(const void *a, const void *b)
{
	const struct unit_range *first = a, *second = b;

	return (first->start > second->start) - (first->start < second->start);
}

static int holds(const void *key, const void *item)
{
	const struct unit_range *range = item;
	const uint64_t *address = key;

	return *address < range->start ? -1 : *address >= range->end;
}

/* libdw's own look-up needs .debug_aranges, which clang does not write. */
static void index_units(struct image *image)
{
	struct unit_range range;
	Dwarf_CU *unit = NULL;

	image->has_units = true;
	image->dwarf = image->debug ? dwarf_begin_elf(image->debug, DWARF_C_READ, NULL) : NULL;
	if (!image->dwarf && image->elf)
		image->dwarf = dwarf_begin_elf(image->elf, DWARF_C_READ, NULL);
	while (image->dwarf &&
	       !dwarf_get_units(image->dwarf, unit, &unit, NULL, NULL, &range.unit, NULL)) {
		Dwarf_Addr base;
		ptrdiff_t at = 0;

		/* The linker leaves the code that it dropped at address 0. */
		while ((at = dwarf_ranges(&range.unit, at, &base, &range.start, &range.end)) > 0)
			if (range.start && array_append(image->units, image->unit_count, range))
				break;
	}
	if (image->unit_count)
		qsort(image->units, image->unit_count, sizeof(range), by_start);
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) ? 0 : number;
}

static const char *name_of(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute)) ?:
		       dwarf_diename(die);
}

static size_t add_callers(Dwarf_Die *unit, uint64_t address, struct source_frame *frames,
			  size_t room)
{
	Dwarf_Die *innermost = NULL, *scopes = NULL;
	Dwarf_Files *files = NULL;
	size_t count = 1;
	int depth = 0;

	/* The first call follows an inlined function to its definition, not to its caller. */
	if (!dwarf_getsrcfiles(unit, &files, NULL) &&
	    dwarf_getscopes(unit, address, &innermost) > 0)
		depth = dwarf_getscopes_die(innermost, &scopes);
	for (int i = 0; i < depth && count < room; i++) {
		Dwarf_Die *scope = &scopes[i];

		if (dwarf_tag(scope) != DW_TAG_inlined_subroutine)
			continue;
		frames[count - 1].function = name_of(scope);
		frames[count++] = (struct source_frame){
			.file = dwarf_filesrc(files, number_of(scope, DW_AT_call_file), NULL, NULL),
			.line = number_of(scope, DW_AT_call_line),
		};
	}
	free(innermost);
	free(scopes);
	return count;
}

size_t image_frames(struct image *image, uint64_t offset, struct source_frame *frames, size_t room)
{
	struct unit_range *range = NULL;
	uint64_t address;
	Dwarf_Line *line;

	*frames = (struct source_frame){};
	if (!image_address(image, offset, &address))
		return 1;
	if (!image->has_units)
		index_units(image);
	if (image->unit_count)
		range = bsearch(&address, image->units, image->unit_count, sizeof(*range), holds);
	line = range ? dwarf_getsrc_die(&range->unit, address) : NULL;
	if (!line || dwarf_lineno(line, &frames->line))
		return 1;
	frames->file = dwarf_linesrc(line, NULL, NULL);
	return room > 1 ? add_callers(&range->unit, address, frames, room) : 1;
}
