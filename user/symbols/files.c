// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Finding the very file that ran, and its debug file. Nothing is fetched from the network. */
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/util.h"
#include "symbols/image.h"

#define DEBUG_ROOT "/usr/lib/debug"

static struct build_id build_id_of(Elf *elf)
{
	struct build_id id = {};
	const void *bytes;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);

	if (size > 0) {
		id.size = size < BUILD_ID_SIZE ? size : BUILD_ID_SIZE;
		memcpy(id.bytes, bytes, id.size);
	}
	return id;
}

static Elf *open_elf(const char *path)
{
	struct stat status;
	Elf *elf;
	int fd;

	/* Merely opening a device can have effects. */
	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return NULL;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	if (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD)) {
		elf_end(elf);
		elf = NULL;
	}
	close(fd);
	return elf;
}

/* Sets *@found, unless it is set, to the file if it has the id. Says whether there is a file. */
PRINTF(3, 4) static bool try_path(Elf **found, const struct build_id *id, const char *fmt, ...)
{
	char path[PATH_MAX];
	va_list args;
	Elf *elf;

	if (*found)
		return false;
	va_start(args, fmt);
	vsnprintf(path, sizeof(path), fmt, args);
	va_end(args);
	elf = open_elf(path);
	if (!elf)
		return false;
	/* Old versions of perf pad a short id with zeros, and give no size. */
	if (!id->size || !memcmp(build_id_of(elf).bytes, id->bytes, BUILD_ID_SIZE))
		*found = elf;
	else
		elf_end(elf);
	return true;
}

static void try_by_id(Elf **found, const struct build_id *id, const char *root, bool debug)
{
	char hex[2 * BUILD_ID_SIZE + 1] = "";
	const char *home = getenv("HOME");

	if (!id->size)
		return;
	for (size_t i = 0; i < id->size; i++)
		snprintf(hex + 2 * i, 3, "%02x", id->bytes[i]);
	if (debug) {
		try_path(found, id, "%s" DEBUG_ROOT "/.build-id/%.2s/%s.debug", root, hex, hex + 2);
		try_path(found, id, DEBUG_ROOT "/.build-id/%.2s/%s.debug", hex, hex + 2);
	} else if (home) {
		/* perf record keeps a copy of what it sampled. */
		try_path(found, id, "%s/.debug/.build-id/%.2s/%s/elf", home, hex, hex + 2);
	}
}

void image_find_file(struct image *image)
{
	const struct build_id *id = &image->build_id;
	const char *root = image->paths->symfs ?: "";
	bool exists;

	if (image->kernel_text) {
		if (id->size)
			try_path(&image->elf, id, "%s/vmlinux", root);
		try_by_id(&image->elf, id, root, true);
		return;
	}
	if (image->path[0] != '/') {
		if (strstr(image->path, "[kernel"))
			image->trouble = "the recording does not say where it lay; record as root";
		return;
	}
	exists = try_path(&image->elf, id, "%s%s", root, image->path);
	if (*root)
		exists |= try_path(&image->elf, id, "%s%s", root, strrchr(image->path, '/'));
	if (*root && id->size)
		exists |= try_path(&image->elf, id, "%s", image->path);
	try_by_id(&image->elf, id, root, false);
	if (!image->elf)
		image->trouble = exists ?
					 "its build id has changed; give --symfs the one that ran" :
					 "it cannot be read; --symfs names a folder with a copy";
}

void image_find_debug_file(struct image *image)
{
	const char *root = image->paths->symfs ?: "", *path = image->path, *link;
	const char *slash = strrchr(path, '/');
	struct build_id id = build_id_of(image->elf);
	int folder = slash ? slash - path : 0;
	GElf_Word checksum;

	try_by_id(&image->debug, &id, root, true);
	link = dwelf_elf_gnu_debuglink(image->elf, &checksum);
	if (!link || !id.size)
		return;
	try_path(&image->debug, &id, "%s%.*s/%s", root, folder, path, link);
	try_path(&image->debug, &id, "%s%.*s/.debug/%s", root, folder, path, link);
	try_path(&image->debug, &id, "%s" DEBUG_ROOT "%.*s/%s", root, folder, path, link);
	try_path(&image->debug, &id, "%s/%s", root, link);
}
