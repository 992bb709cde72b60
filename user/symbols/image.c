// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <gelf.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/array.h"
#include "symbols/image.h"

#define PAGE_BYTES 4096

static Elf *elf_of(struct image *image)
{
	if (!image->opened)
		image_find_file(image);
	image->opened = true;
	return image->elf;
}

static int add_symbol(struct image *image, Elf *elf, const GElf_Sym *entry, const char *name)
{
	int type = GELF_ST_TYPE(entry->st_info), binding = GELF_ST_BIND(entry->st_info);
	struct symbol_table *table = &image->functions;
	GElf_Shdr section;

	if (!name || !*name || entry->st_shndx == SHN_UNDEF || entry->st_shndx >= SHN_LORESERVE ||
	    !gelf_getshdr(elf_getscn(elf, entry->st_shndx), &section))
		return 0;
	if (image->kernel_text && !strcmp(name, "_text"))
		image->linked_text = entry->st_value;
	if (type == STT_OBJECT && entry->st_size)
		table = &image->variables;
	else if (!(section.sh_flags & SHF_EXECINSTR) || type == STT_SECTION)
		return 0;
	return array_append(table->symbols, table->count,
			    (struct symbol){
				    .start = entry->st_value,
				    .end = entry->st_size ? entry->st_value + entry->st_size :
							    section.sh_addr + section.sh_size,
				    .raw = name,
				    .binding = binding == STB_WEAK ? 0 : 1 + (binding != STB_LOCAL),
				    .sized = entry->st_size,
			    });
}

static int read_symbols(struct image *image, Elf *elf)
{
	Elf_Scn *section = NULL;
	size_t names;
	int err = 0;

	if (!elf || elf_getshdrstrndx(elf, &names))
		return 0;
	while (!err && (section = elf_nextscn(elf, section))) {
		GElf_Shdr header;
		const char *name;
		GElf_Sym entry;
		Elf_Data *data;

		if (!gelf_getshdr(section, &header))
			continue;
		name = elf_strptr(elf, names, header.sh_name);
		if (name && !strncmp(name, ".plt", strlen(".plt"))) {
			entry = (GElf_Sym){ .st_shndx = elf_ndxscn(section),
					    .st_value = header.sh_addr };
			err = add_symbol(image, elf, &entry, name);
		}
		if (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM)
			continue;
		data = elf_getdata(section, NULL);
		for (int i = 0; !err && gelf_getsym(data, i, &entry); i++)
			err = add_symbol(image, elf, &entry,
					 elf_strptr(elf, header.sh_link, entry.st_name));
	}
	return err;
}

static void name_unknown(struct image *image)
{
	const char *slash = strrchr(image->path, '/');

	image->unknown.raw = "[unknown]";
	if (strcmp(image->path, image->unknown.raw) &&
	    asprintf(&image->unknown.name, "[unknown] in %s", slash ? slash + 1 : image->path) < 0)
		image->unknown.name = NULL;
}

static void load_tables(struct image *image)
{
	if (image->has_tables)
		return;
	image->has_tables = true;
	name_unknown(image);
	if (elf_of(image)) {
		image_find_debug_file(image);
		if (read_symbols(image, image->debug) || read_symbols(image, image->elf))
			image->trouble = "memory ran out";
	} else if (image->kernel_text) {
		image_read_kallsyms(image);
	}
	symbols_index(&image->functions);
	symbols_index(&image->variables);
}

static bool next_segment(Elf *elf, int *index, GElf_Phdr *segment)
{
	while (elf && gelf_getphdr(elf, (*index)++, segment))
		if (segment->p_type == PT_LOAD)
			return true;
	return false;
}

/* A mapping starts at the page in which its segment does. */
static bool linked_address(Elf *elf, uint64_t offset, uint64_t *address)
{
	GElf_Phdr segment;

	for (int i = 0; next_segment(elf, &i, &segment);) {
		if (!(segment.p_flags & PF_X) ||
		    offset < segment.p_offset / PAGE_BYTES * PAGE_BYTES ||
		    offset >= segment.p_offset + segment.p_filesz)
			continue;
		*address = offset - segment.p_offset + segment.p_vaddr;
		return true;
	}
	return false;
}

bool image_address(struct image *image, uint64_t offset, uint64_t *address)
{
	load_tables(image);
	*address = image->linked_text + offset;
	return image->kernel_text ? image->linked_text :
				    linked_address(image->elf, offset, address);
}

bool image_layout(struct image *image, uint64_t start, uint64_t offset, struct image_layout *layout)
{
	Elf *elf = elf_of(image);
	GElf_Phdr segment;
	uint64_t address;

	if (!linked_address(elf, offset, &address))
		return false;
	*layout = (struct image_layout){ .start = UINT64_MAX, .bias = start - address };
	for (int i = 0; next_segment(elf, &i, &segment);) {
		layout->start = MIN(layout->start, segment.p_vaddr);
		layout->end = MAX(layout->end, segment.p_vaddr + segment.p_memsz);
	}
	return true;
}

struct symbol *image_function(struct image *image, uint64_t offset)
{
	uint64_t address;

	if (!image_address(image, offset, &address))
		return &image->unknown;
	return symbols_find(&image->functions, address) ?: &image->unknown;
}

struct symbol *image_variable(struct image *image, uint64_t address)
{
	load_tables(image);
	return symbols_find(&image->variables, address);
}

void image_close(struct image *image)
{
	symbols_free(&image->functions);
	symbols_free(&image->variables);
	free(image->unknown.name);
	free(image->units);
	dwarf_end(image->dwarf);
	elf_end(image->debug);
	elf_end(image->elf);
}
