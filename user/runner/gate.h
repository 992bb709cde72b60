/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A limit on a change, as in "instructions>2%". */
#ifndef RUNNER_GATE_H
#define RUNNER_GATE_H

#include "runner/experiment.h"

struct gate {
	const char *text;
	char name[PMUBENCH_NAME_SIZE];
	bool above;
	double limit; /* in percent */
	size_t row;
};

/* It keeps @text. */
int gate_parse(const char *text, struct gate *gate);
/* Before measures_arrange(): adds its event, unless that is measured already. */
int gate_require(const struct gate *gate, struct measures *measures);
/* Once the rows and the baseline are known. */
int gate_bind(struct gate *gate, const struct experiment *experiment);
/*
 * Adds the verdicts to @result. Returns how many tripped or, if none did, an error if any could
 * not be judged.
 */
int gates_judge(const struct gate *gates, size_t count, const struct experiment *experiment,
		struct result *result);

#endif
