/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* IBS's settings, which are the same through the module and through perf_event. */
#ifndef RECORD_IBS_EVENT_H
#define RECORD_IBS_EVENT_H

#include "record/source.h"

struct pmubench_attach ibs_request(const struct record_options *options);
/* Adds the settings, and the event that perf would have opened to take these samples. */
int ibs_describe(const struct pmubench_attach *attach, struct preamble *preamble);

#endif
