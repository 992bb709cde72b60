/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Mapping records that the kernel does not send, made from /proc. */
#ifndef RECORD_MAPPINGS_H
#define RECORD_MAPPINGS_H

#include "perfdata/writer.h"

/* @line is one of /proc/PID/maps, with or without its newline and what follows. */
void mappings_write_line(struct writer *writer, const struct record_origin *origin,
			 const char *line);
/* The kernel and its modules, unless their addresses are hidden from us. */
void mappings_write_kernel(struct writer *writer);

#endif
