/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef RECORD_PEBS_SOURCE_H
#define RECORD_PEBS_SOURCE_H

#include "record/source.h"

/*
 * Adds the events of `perf mem record` to @preamble, for the PMUs in @folder. Sets a bit of
 * @members for each that belongs to the group of the one before it.
 */
int pebs_events(const char *folder, const struct record_options *options, struct preamble *preamble,
		uint32_t *members);

#endif
