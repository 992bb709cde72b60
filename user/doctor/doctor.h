/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Looking at the machine is kept apart from judging it, so that any machine can be tested. */
#ifndef DOCTOR_DOCTOR_H
#define DOCTOR_DOCTOR_H

#include "base/result.h"
#include "counters/perf_open.h"
#include "module/control.h"
#include "module/holders.h"
#include "module/settings.h"

/* Two instructions a turn. */
#define LOOP_INSTRUCTIONS 200000

struct loop_count {
	const char *source; /* NULL if nothing could count */
	bool opened;
	char why_not[256];
	uint64_t instructions;
};

struct symptoms {
	struct cpu_model cpu;
	bool virtual, has_pmu, has_ibs;
	bool secure_boot, signatures_enforced;
	int module_err; /* of control_status() */
	char module_message[200];
	struct module_status status;
	int device_err; /* of open(), as a negative errno */
	bool mediated_pmu, watchdog_on;
	struct holders holders;
	bool changed[SETTING_COUNT];
	long paranoid;
	bool has_perf, perf_denied, perf_busy;
	struct loop_count loop;
};

/* The least that 'record' asks of perf_event. */
extern const struct perf_event_attr doctor_perf_probe;

void doctor_examine(struct symptoms *symptoms);
/* False if a needed check fails. */
bool doctor_diagnose(const struct symptoms *symptoms, struct result *result);

#endif
