/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The one-value files of /proc and /sys. */
#ifndef BASE_SYSFILE_H
#define BASE_SYSFILE_H

#include <stddef.h>

/* Reads at most @size - 1 bytes, and drops the final newline. */
int sysfile_read(const char *path, char *text, size_t size);
int sysfile_read_long(const char *path, long *value);
int sysfile_write_long(const char *path, long value);

#endif
