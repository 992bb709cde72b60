/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* perf's feature sections, which describe the machine and the events. */
#ifndef PERFDATA_FEATURES_H
#define PERFDATA_FEATURES_H

#include <jansson.h>
#include <stdio.h>

#include "perfdata/cursor.h"
#include "perfdata/format.h"
#include "perfdata/machine.h"

/* Everything in a recording that is known before its first sample. */
struct preamble {
	struct machine machine;
	struct file_event *events;
	size_t event_count;
	json_t *settings; /* NULL in a file of perf's */
};

/* Writes nothing for a feature that we do not have. */
int feature_write(FILE *file, enum file_feature feature, const struct preamble *preamble);
/* Ignores a feature that we do not need. Gives -EBADMSG, with no message, for a damaged one. */
int feature_read(struct cursor section, enum file_feature feature, struct preamble *preamble);
void preamble_free(struct preamble *preamble);

#endif
