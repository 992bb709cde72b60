/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The module's samples as perf's: decoded fields, and the registers as Linux's driver gives them.
 */
#ifndef RECORD_IBS_RECORD_H
#define RECORD_IBS_RECORD_H

#include "perfdata/ibs.h"
#include "perfdata/writer.h"
#include "pmubench_uapi.h"

/* No period: the event has the mean, and the control register each sample's own. */
#define IBS_SAMPLE_TYPE                                                                         \
	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR |               \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_RAW | PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_DATA_SRC | \
	 PERF_SAMPLE_PHYS_ADDR)

/* Takes an op or a fetch record. False: it is no sample, and nothing was written. */
bool ibs_record_write(struct writer *writer, const struct ibs_decoder *decoder,
		      const struct pmubench_record *record);

#endif
