// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/mappings.h"

/* Where the area for modules begins, which ends the kernel's own. */
#define MODULES_START UINT64_C(0xffffffffc0000000)

static bool set_build_id(struct mmap2_body *body, const void *id, ssize_t size)
{
	if (size <= 0 || size > BUILD_ID_SIZE)
		return false;
	body->major = body->minor = body->inode = 0;
	body->build_id_size = size;
	memcpy(body->build_id, id, size);
	return true;
}

/* Only from the very file that is mapped: the name may have passed to a newer build. */
static bool add_file_build_id(struct mmap2_body *body, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	const void *id = NULL;
	struct stat status;
	ssize_t size;
	bool found;
	Elf *elf = NULL;

	if (fd < 0)
		return false;
	elf_version(EV_CURRENT);
	if (!fstat(fd, &status) && status.st_ino == body->inode)
		elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	size = elf ? dwelf_elf_gnu_build_id(elf, &id) : 0;
	found = set_build_id(body, id, size);
	elf_end(elf);
	close(fd);
	return found;
}

void mappings_write_line(struct writer *writer, const struct record_origin *origin,
			 const char *line)
{
	struct perf_event_header header = { .type = PERF_RECORD_MMAP2,
					    .misc = PERF_RECORD_MISC_USER };
	struct mmap2_body body = { .pid = origin->pid, .tid = origin->pid };
	char text[PATH_MAX + 128], access[4];
	const char *name;
	uint64_t end;
	int name_at = 0;

	snprintf(text, sizeof(text), "%.*s", (int)strcspn(line, "\n"), line);
	if (sscanf(text, "%" SCNx64 "-%" SCNx64 " %4c %" SCNx64 " %x:%x %" SCNu64 " %n",
		   &body.start, &end, access, &body.offset, &body.major, &body.minor, &body.inode,
		   &name_at) != 7)
		return;
	name = text[name_at] ? text + name_at : "//anon";
	body.length = end - body.start;
	body.protection = (access[0] == 'r' ? PROT_READ : 0) | (access[1] == 'w' ? PROT_WRITE : 0) |
			  (access[2] == 'x' ? PROT_EXEC : 0);
	body.flags = access[3] == 's' ? MAP_SHARED : MAP_PRIVATE;
	if (!(body.protection & PROT_EXEC))
		header.misc |= PERF_RECORD_MISC_MMAP_DATA;
	else if (body.inode && add_file_build_id(&body, name))
		header.misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	writer_record(writer, header, &body, sizeof(body), name, origin);
}

static bool add_kernel_build_id(struct mmap2_body *body)
{
	FILE *notes = fopen("/sys/kernel/notes", "re");
	uint8_t bytes[4096];
	struct cursor rest = { .at = bytes };

	if (!notes)
		return false;
	rest.left = fread(bytes, 1, sizeof(bytes), notes);
	fclose(notes);
	while (rest.left) {
		struct cursor name, value;
		Elf64_Nhdr note;

		cursor_copy(&rest, &note, sizeof(note));
		name = cursor_take(&rest, howmany(note.n_namesz, 4), 4);
		value = cursor_take(&rest, howmany(note.n_descsz, 4), 4);
		if (!rest.overrun && note.n_type == NT_GNU_BUILD_ID &&
		    name.left == sizeof(ELF_NOTE_GNU) && !memcmp(name.at, ELF_NOTE_GNU, name.left))
			return set_build_id(body, value.at, note.n_descsz);
	}
	return false;
}

static uint64_t kernel_start(void)
{
	FILE *symbols = fopen("/proc/kallsyms", "re");
	uint64_t start = 0;
	char line[1024];

	if (!symbols)
		return 0;
	while (fgets(line, sizeof(line), symbols)) {
		if (strstr(line, " _text\n")) {
			start = strtoull(line, NULL, 16);
			break;
		}
	}
	fclose(symbols);
	return start;
}

static void write_kernel_part(struct writer *writer, struct mmap2_body body, const char *name)
{
	struct perf_event_header header = { .type = PERF_RECORD_MMAP2,
					    .misc = PERF_RECORD_MISC_KERNEL };

	body.pid = -1;
	body.protection = PROT_READ | PROT_EXEC;
	if (body.build_id_size)
		header.misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	if (body.start)
		writer_record(writer, header, &body, sizeof(body), name, &(struct record_origin){});
}

void mappings_write_kernel(struct writer *writer)
{
	uint64_t start = kernel_start();
	struct mmap2_body body = { .start = start,
				   .length = MODULES_START - start,
				   .offset = start };
	FILE *modules = fopen("/proc/modules", "re");
	char line[4096], name[64], bracketed[sizeof(name) + 2];

	add_kernel_build_id(&body);
	write_kernel_part(writer, body, "[kernel.kallsyms]_text");
	if (!modules)
		return;
	while (fgets(line, sizeof(line), modules)) {
		body = (struct mmap2_body){};
		if (sscanf(line, "%63s %" SCNu64 " %*s %*s %*s %" SCNx64, name, &body.length,
			   &body.start) != 3)
			continue;
		snprintf(bracketed, sizeof(bracketed), "[%s]", name);
		write_kernel_part(writer, body, bracketed);
	}
	fclose(modules);
}
