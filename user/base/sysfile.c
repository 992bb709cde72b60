// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/sysfile.h"

int sysfile_read(const char *path, char *text, size_t size)
{
	FILE *file = fopen(path, "re");
	size_t length;
	int err;

	if (!file)
		return error_sys("cannot read %s", path);
	length = fread(text, 1, size - 1, file);
	err = ferror(file) ? error_sys("cannot read %s", path) : 0;
	fclose(file);

	if (length && text[length - 1] == '\n')
		length--;
	text[length] = '\0';
	return err;
}

int sysfile_read_long(const char *path, long *value)
{
	char text[32], *end;
	int err = sysfile_read(path, text, sizeof(text));

	if (err)
		return err;
	*value = strtol(text, &end, 10);
	return end == text ? error_set(EBADMSG, "%s holds no number", path) : 0;
}

int sysfile_write_long(const char *path, long value)
{
	FILE *file = fopen(path, "r+e");

	if (!file)
		return error_sys("cannot write %s", path);
	fprintf(file, "%ld\n", value);
	return fclose(file) ? error_sys("cannot write %ld to %s", value, path) : 0;
}
