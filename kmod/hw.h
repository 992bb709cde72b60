/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The counter registers of Intel and AMD, behind one numbering (see PMUBENCH_FIXED).
 * Functions that touch registers act on this CPU, with interrupts off.
 */
#ifndef PMUBENCH_HW_H
#define PMUBENCH_HW_H

#include <linux/cpumask.h>

#include "fault.h"

#define HW_MAX_FIXED	8
#define HW_COUNTER_IDS	(PMUBENCH_FIXED + HW_MAX_FIXED)
#define HW_EXTRAS	3
/* No counter adds more between two folds. */
#define HW_PLAUSIBLE_BITS 42

struct hw_info {
	const char *missing;		/* why there are no counters, or NULL */
	unsigned long counters;		/* a bit for each that we may program */
	unsigned int general_count;	/* including any that we may not */
	/* The kernel's reservation knows general counter n by these numbers + n * stride. */
	u32 reserved_select, reserved_count, reserved_stride;
	bool needs_guard;		/* perf may ignore the reservation: see ownership.c */
};

extern struct hw_info hw;

/* What we have done to one CPU's registers. */
struct hw_cpu {
	bool held;			/* between hw_take() and hw_give_back() */
	enum pmubench_core_type type;
	unsigned long disturbed;	/* counters that someone else has written since */
	u64 control[HW_COUNTER_IDS];	/* as hw_read_control() should give it; 0 if unused */
	u64 extra[HW_EXTRAS];
	unsigned long extra_users[HW_EXTRAS];
	struct {
		u64 control[PMUBENCH_FIXED];
		u64 count[HW_COUNTER_IDS];
		u64 extra[HW_EXTRAS];
		u64 fixed_control, global_control;
	} saved;
};

extern struct hw_cpu __percpu *hw_cpus;

int hw_init(void);
void hw_exit(void);

/* Events: hw_event.c. These touch no register. */

/* Also clears the fields that do not apply, so that equal events compare equal. */
int hw_check_events(struct pmubench_event *events, unsigned int count, struct fault *fault);
/* Fills in rdpmc_index and width. Valid after hw_self_test(). */
void hw_describe_event(struct pmubench_event *event);
unsigned int hw_narrowest_width(void);
/* Which of the HW_EXTRAS registers @msr is, or -1. */
int hw_extra_index(u32 msr);
extern const u32 hw_extra_msrs[HW_EXTRAS];
/* A bit for each counter that the events occupy. */
unsigned long hw_counters_of(const struct pmubench_event *events, unsigned int count);
/* Whether @event wants a register set otherwise than one of @others does. */
bool hw_event_clashes(const struct pmubench_event *event, const struct pmubench_event *others,
		      unsigned int count);
/* Whether it counts more than the user mode of the thread that runs. */
bool hw_event_is_privileged(const struct pmubench_event *event);

static inline bool hw_is_fixed(unsigned int counter)
{
	return counter >= PMUBENCH_FIXED;
}

static inline bool hw_is_absent(const struct hw_cpu *cpu, const struct pmubench_event *event)
{
	return event->encodings[cpu->type].flags & PMUBENCH_ABSENT;
}

/* Registers: hw.c. */

/* Refuses if a counter is running that is not ours, or a register cannot be read. */
int hw_check_idle(struct fault *fault);
/* Of all that this core has, even those that events may not use; -1 if none is running. */
int hw_first_running(void);
/* Likewise; then saves the registers. */
int hw_take(struct fault *fault);
void hw_give_back(void);
/* Shows that a counter advances, and leaves the registers as they were. */
int hw_self_test(struct fault *fault);
/* From any context that may wait: refuses if a CPU in @cpus rejects an event's extra value. */
int hw_try_extras(const struct pmubench_event *events, unsigned int count,
		  const struct cpumask *cpus, struct fault *fault);

/* Makes the event count. Writes only the registers that do not hold its settings already. */
void hw_load(struct hw_cpu *cpu, const struct pmubench_event *event);
/* Gives the stopped counter a value from which zeroing it would stand out, and returns that. */
u64 hw_preset(const struct pmubench_event *event);
/* The counter's settings, as PMUBENCH_EVENT_A_REGISTER describes them. */
u64 hw_read_control(unsigned int counter);
/* Reads back all that hw_load() wrote, and updates @cpu->disturbed. */
void hw_verify(struct hw_cpu *cpu);

static inline u64 hw_mask(const struct pmubench_event *event)
{
	return ~0ULL >> (64 - event->width);
}

/* If not, someone has written the counter. */
static inline bool hw_is_plausible(u64 delta, u64 mask)
{
	return delta <= (mask >> 1 & GENMASK_ULL(HW_PLAUSIBLE_BITS - 1, 0));
}

#endif
