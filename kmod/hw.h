/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The counter registers of Intel and AMD, behind one numbering (see PMUBENCH_FIXED).
 * Functions that touch registers act on this CPU, with interrupts off.
 */
#ifndef PMUBENCH_HW_H
#define PMUBENCH_HW_H

#include "fault.h"

#define HW_MAX_FIXED	8
#define HW_COUNTER_IDS	(PMUBENCH_FIXED + HW_MAX_FIXED)

struct hw_info {
	const char *missing;		/* why there are no counters, or NULL */
	unsigned long counters;		/* a bit for each that we may program */
	unsigned int general_count;	/* including any that we may not */
	/* The kernel's reservation knows general counter n by these numbers + n * stride. */
	u32 reserved_select, reserved_count, reserved_stride;
	bool needs_guard;		/* perf may ignore the reservation: see ownership.c */
};

extern struct hw_info hw;

struct hw_saved {
	u64 control[PMUBENCH_FIXED];
	u64 count[HW_COUNTER_IDS];
	u64 fixed_control;
	u64 global_control;
};

int hw_init(void);

int hw_check_event(const struct pmubench_event *event, struct fault *fault);
/* Fills in rdpmc_index and width. Valid after hw_self_test(). */
void hw_describe_event(struct pmubench_event *event);

/* Refuses if a counter is running, or a register cannot be read. */
int hw_save(struct hw_saved *saved, struct fault *fault);
void hw_restore(const struct hw_saved *saved);
/* Shows that a counter advances, and leaves the registers as they were. */
int hw_self_test(struct fault *fault);

/* Zeroes the counter and starts it. */
void hw_start(const struct pmubench_event *event);
u64 hw_read(unsigned int counter);
/* The counter's settings, as PMUBENCH_EVENT_A_REGISTER describes them. */
u64 hw_read_control(unsigned int counter);
/* What hw_read_control() gives after hw_start(). */
u64 hw_control_for(const struct pmubench_event *event);

#endif
