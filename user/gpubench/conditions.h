/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The circumstances of a measurement: the card, its colours, its clock and who else uses it. */
#ifndef GPUBENCH_CONDITIONS_H
#define GPUBENCH_CONDITIONS_H

#include "base/result.h"
#include "gpu/harness.h"

/* Zero-initialise one to begin. */
struct conditions {
	unsigned int least_mhz, most_mhz; /* 0 without NVML */
	uint64_t throttle;
	bool knows_throttle, knows_processes, shared;
};

/* Call it while the card is busy. */
void conditions_sample(struct conditions *conditions, const struct gpu *gpu);
/* Whether another process took turns on the card, or null. For rows, since CSV has no facts. */
json_t *conditions_sliced(const struct conditions *conditions);
void conditions_report(const struct conditions *conditions, const struct pmubench_gpu *card,
		       struct result *result);
/* The card, each colour's SMs, and the sides of L2. */
void conditions_report_card(const struct pmubench_gpu *card, struct result *result);

#endif
