// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The kernel's symbols, where there is no vmlinux to read them from. */
#include <limits.h>
#include <stdio.h>

#include "base/array.h"
#include "perfdata/cursor.h"
#include "symbols/image.h"

/* Where the last symbol is taken to end. */
#define LONGEST_FUNCTION 0x10000

struct build_id kernel_build_id(void)
{
	FILE *notes = fopen("/sys/kernel/notes", "re");
	struct build_id id = {};
	uint8_t bytes[4096];
	struct cursor rest = { .at = bytes };

	if (!notes)
		return id;
	rest.left = fread(bytes, 1, sizeof(bytes), notes);
	fclose(notes);
	while (rest.left && !id.size) {
		struct cursor name, value;
		Elf64_Nhdr note;

		cursor_copy(&rest, &note, sizeof(note));
		name = cursor_take(&rest, howmany(note.n_namesz, 4), 4);
		value = cursor_take(&rest, howmany(note.n_descsz, 4), 4);
		if (rest.overrun || note.n_type != NT_GNU_BUILD_ID ||
		    note.n_descsz > BUILD_ID_SIZE || name.left != sizeof(ELF_NOTE_GNU) ||
		    memcmp(name.at, ELF_NOTE_GNU, name.left))
			continue;
		id.size = note.n_descsz;
		memcpy(id.bytes, value.at, id.size);
	}
	return id;
}

/* "ffffffff81000000 T name", and for a module's symbol a tab and "[module]". */
static int add_line(struct image *image, char *line)
{
	struct symbol symbol = { .start = strtoull(line, &line, 16) };
	char type, *name;
	size_t length;

	if (!symbol.start || strlen(line) < sizeof(" T "))
		return 0;
	type = line[1];
	name = line + strlen(" T ");
	length = strcspn(name, "\t\r\n");
	/* A module lies elsewhere after each boot. Its symbols come after _text. */
	if (!strchr("TtWw", type) ||
	    (name[length] == '\t' && image->linked_text != image->kernel_text))
		return 0;
	name[length] = '\0';
	if (!strcmp(name, "_text"))
		image->linked_text = symbol.start;
	symbol.end = symbol.start + LONGEST_FUNCTION;
	symbol.binding = type == 'T' ? 2 : type == 't';
	symbol.raw = symbol.name = strdup(name);
	if (symbol.name && !array_append(image->functions.symbols, image->functions.count, symbol))
		return 0;
	free(symbol.name);
	return -ENOMEM;
}

static bool is_running(const struct image *image)
{
	if (!image->build_id.size)
		return image->ran_here;
	return !memcmp(kernel_build_id().bytes, image->build_id.bytes, BUILD_ID_SIZE);
}

void image_read_kallsyms(struct image *image)
{
	const char *path = image->paths->kallsyms ?: is_running(image) ? "/proc/kallsyms" : NULL;
	FILE *file = path ? fopen(path, "re") : NULL;
	char line[1024];
	int err = 0;

	while (file && !err && fgets(line, sizeof(line), file))
		err = add_line(image, line);
	if (file)
		fclose(file);
	if (!path)
		image->trouble = "another kernel ran; give --kallsyms a copy of its /proc/kallsyms";
	else if (err || !image->linked_text)
		image->trouble = "kallsyms shows no addresses; read it as root";
}
