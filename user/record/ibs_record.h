/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The module's samples as perf's: decoded fields, and the registers as Linux's driver gives them.
 */
#ifndef RECORD_IBS_RECORD_H
#define RECORD_IBS_RECORD_H

#include "perfdata/ibs.h"
#include "perfdata/writer.h"
#include "pmubench_uapi.h"

/* No period: the event has the mean, and the control register each sample's own. */
/* Takes an op or a fetch record. False: it is no sample, and nothing was written. */
bool ibs_record_write(struct writer *writer, const struct ibs_decoder *decoder,
		      const struct pmubench_record *record);

#endif
