// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/percpu.h>
#include <linux/smp.h>

#include "compat.h"
#include "counters.h"
#include "follow.h"
#include "hw.h"
#include "ownership.h"
#include "rdpmc.h"

/*
 * At 256 events a cycle and 4.3 GHz, beyond any real rate, 42 bits wrap in 4 s. Wider counters
 * are folded as often, because a fold also looks for other writers.
 */
#define FOLD_WIDTH	HW_PLAUSIBLE_BITS
#define FOLD_NS		NSEC_PER_SEC
#define MIN_FOLD_NS	NSEC_PER_MSEC

struct cpu_counters {
	struct pmubench_totals totals;
	u64 raw[PMUBENCH_MAX_EVENTS];	/* at the last fold */
	struct hrtimer timer;
};

/* For a function that runs on another CPU and can refuse. */
struct call {
	struct fault *fault;
	int err;
};

struct cpumask counters_cpus;

static struct cpu_counters __percpu *cpu_counters;
static const struct config *active;
static u64 fold_ns;

const struct pmubench_totals *counters_fold(void)
{
	struct cpu_counters *state = this_cpu_ptr(cpu_counters);
	struct pmubench_totals *totals = &state->totals;
	struct hw_cpu *cpu = this_cpu_ptr(hw_cpus);
	unsigned int i;

	for (i = 0; i < active->event_count; i++) {
		const struct pmubench_event *event = &active->events[i];
		u64 raw, delta;

		if (totals->absent & BIT(i))
			continue;
		raw = native_read_pmc(event->rdpmc_index);
		delta = (raw - state->raw[i]) & hw_mask(event);
		state->raw[i] = raw;
		totals->counts[i] += delta;
		if (!hw_is_plausible(delta, hw_mask(event)))
			__set_bit(event->counter, &cpu->disturbed);
	}
	totals->time_ns = ktime_get_ns();

	hw_verify(cpu);
	for (i = 0; i < active->event_count; i++)
		if (test_bit(active->events[i].counter, &cpu->disturbed))
			totals->invalid |= BIT(i);
	return totals;
}

static enum hrtimer_restart fold_timer(struct hrtimer *timer)
{
	counters_fold();
	follow_fold(NULL);
	hrtimer_forward_now(timer, ns_to_ktime(fold_ns));
	return HRTIMER_RESTART;
}

static void start_here(void *argument)
{
	struct cpu_counters *state = this_cpu_ptr(cpu_counters);
	struct hw_cpu *cpu = this_cpu_ptr(hw_cpus);
	struct call *call = argument;
	unsigned int i;

	call->err = hw_take(call->fault);
	if (call->err)
		return;
	for (i = 0; i < active->event_count; i++) {
		if (hw_is_absent(cpu, &active->events[i])) {
			state->totals.absent |= BIT(i);
			continue;
		}
		state->raw[i] = hw_preset(&active->events[i]);
		hw_load(cpu, &active->events[i]);
	}
	follow_fold(NULL);
	hrtimer_start(&state->timer, ns_to_ktime(fold_ns), HRTIMER_MODE_REL_PINNED_HARD);
}

static void stop_here(void *unused)
{
	counters_fold();
	follow_out();
	hw_give_back();
	follow_in(current);
}

static void check_here(void *argument)
{
	struct call *call = argument;

	call->err = hw_check_idle(call->fault);
}

static void test_here(void *argument)
{
	struct call *call = argument;

	call->err = hw_self_test(call->fault);
}

static int call_on(unsigned int cpu, smp_call_func_t function, struct fault *fault)
{
	struct call call = { .fault = fault };

	return smp_call_function_single(cpu, function, &call, true) ?: call.err;
}

static void start_cpu(unsigned int cpu)
{
	struct fault fault = FAULT_INIT;

	if (ownership_covers(cpu) && !call_on(cpu, start_here, &fault))
		cpumask_set_cpu(cpu, &counters_cpus);
	else
		per_cpu_ptr(cpu_counters, cpu)->totals.invalid = U16_MAX;
}

static void stop_cpu(unsigned int cpu)
{
	cpumask_clear_cpu(cpu, &counters_cpus);
	hrtimer_cancel(&per_cpu_ptr(cpu_counters, cpu)->timer);
	smp_call_function_single(cpu, stop_here, NULL, true);
}

static int check_idle(const struct cpumask *cpus, struct fault *fault)
{
	unsigned int cpu;
	int err = 0;

	for_each_cpu(cpu, cpus)
		if (!err)
			err = call_on(cpu, check_here, fault);
	return err;
}

int counters_prepare(const struct cpumask *cpus, struct fault *fault)
{
	int err = check_idle(cpus, fault);

	if (!err && !active)
		err = call_on(cpumask_first(cpus), test_here, fault);
	return err ?: rdpmc_flush_dirty_counters(cpus, fault);
}

void counters_start(struct config *config)
{
	unsigned int i, cpu, width = min_t(unsigned int, hw_narrowest_width(), FOLD_WIDTH);

	for (i = 0; i < config->event_count; i++)
		hw_describe_event(&config->events[i]);
	fold_ns = max(FOLD_NS >> (FOLD_WIDTH - width), MIN_FOLD_NS);
	active = config;

	for_each_cpu(cpu, &config->cpus) {
		per_cpu_ptr(cpu_counters, cpu)->totals = (struct pmubench_totals){ .cpu = cpu };
		start_cpu(cpu);
	}
	rdpmc_publish(active, &counters_cpus);
}

void counters_stop(void)
{
	unsigned int cpu;

	rdpmc_mark_stale();
	for_each_cpu(cpu, &counters_cpus)
		stop_cpu(cpu);
	active = NULL;
}

void counters_cpu_up(unsigned int cpu)
{
	if (!active || !cpumask_test_cpu(cpu, &active->cpus))
		return;
	start_cpu(cpu);
	rdpmc_publish(active, &counters_cpus);
}

void counters_cpu_down(unsigned int cpu)
{
	if (!cpumask_test_cpu(cpu, &counters_cpus))
		return;
	rdpmc_mark_stale();
	stop_cpu(cpu);
	rdpmc_publish(active, &counters_cpus);
}

static void read_here(void *argument)
{
	struct counters_reading *reading = argument;
	unsigned int i;

	reading->totals = *counters_fold();
	for (i = 0; i < active->event_count; i++)
		reading->controls[i] = hw_read_control(active->events[i].counter);
}

void counters_read(unsigned int cpu, struct counters_reading *reading)
{
	*reading = (struct counters_reading){ .totals = per_cpu_ptr(cpu_counters, cpu)->totals };
	if (cpumask_test_cpu(cpu, &counters_cpus))
		smp_call_function_single(cpu, read_here, reading, true);
}

int counters_init(void)
{
	unsigned int cpu;

	cpu_counters = alloc_percpu(struct cpu_counters);
	if (!cpu_counters)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		hrtimer_setup(&per_cpu_ptr(cpu_counters, cpu)->timer, fold_timer, CLOCK_MONOTONIC,
			      HRTIMER_MODE_REL_PINNED_HARD);
	return 0;
}

void counters_exit(void)
{
	free_percpu(cpu_counters);
}
