// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Perf reserves every general counter when its first hardware event is created, and fails with
 * EBUSY if one is taken. So the reservation is all or nothing, in both directions.
 *
 * From Intel's perfmon version 6, perf reserves under register numbers that the kernel's bitmap
 * does not record. There an exclusive event on each CPU, the guard, keeps its other events off.
 */
#include <linux/percpu.h>
#include <linux/smp.h>
#include <asm/nmi.h>

#include "hw.h"
#include "machine.h"
#include "ownership.h"
#include "placeholder.h"

#define HELD "perf, the NMI watchdog or a virtual machine holds the counters"

static bool guarding;
static DEFINE_PER_CPU(struct perf_event *, guards);

static bool reserve(unsigned int counter)
{
	unsigned int offset = counter * hw.reserved_stride;

	if (!reserve_perfctr_nmi(hw.reserved_count + offset))
		return false;
	if (reserve_evntsel_nmi(hw.reserved_select + offset))
		return true;
	release_perfctr_nmi(hw.reserved_count + offset);
	return false;
}

/* The bitmap records no owner, so release only what we reserved. */
static void release_first(unsigned int count)
{
	while (count--) {
		release_evntsel_nmi(hw.reserved_select + count * hw.reserved_stride);
		release_perfctr_nmi(hw.reserved_count + count * hw.reserved_stride);
	}
}

static int guard_cpu(unsigned int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_BRANCH_MISSES,
	};
	struct perf_event *event = placeholder_create(&attr, cpu, NULL);

	if (IS_ERR(event))
		return PTR_ERR(event);
	if (test_bit(event->hw.idx, &hw.counters)) {
		perf_event_release_kernel(event);
		return -EEXIST;
	}
	per_cpu(guards, cpu) = event;
	return 0;
}

static void find_running(void *counter)
{
	*(int *)counter = hw_first_running();
}

/* A guard would push perf's events aside in silence, on whichever CPU and counter they are. */
static int check_unused(struct fault *fault)
{
	unsigned int cpu;
	int counter = -1;

	for_each_cpu(cpu, &machine_cpus) {
		smp_call_function_single(cpu, find_running, &counter, true);
		if (counter >= 0) {
			fault->culprit.cpu = cpu;
			fault->culprit.counter = counter;
			return refuse(fault, -EBUSY, HELD);
		}
	}
	return 0;
}

static int guard_all(struct fault *fault)
{
	unsigned int cpu;

	for_each_cpu(cpu, &machine_cpus) {
		int err = guard_cpu(cpu);

		/* The reservation does stop this kernel's perf, or perf has no driver. */
		if (!guarding && (err == -EBUSY || err == -ENOENT))
			return 0;
		if (err) {
			fault->culprit.cpu = cpu;
			return err == -EEXIST ? refuse(fault, -EBUSY, HELD) : err;
		}
		guarding = true;
	}
	return 0;
}

int ownership_take(struct fault *fault)
{
	unsigned int counter;
	int err;

	for (counter = 0; counter < hw.general_count; counter++) {
		if (!reserve(counter)) {
			release_first(counter);
			return refuse(fault, -EBUSY, HELD);
		}
	}
	err = hw.needs_guard ? check_unused(fault) ?: guard_all(fault) : 0;
	if (err)
		ownership_release();
	return err;
}

void ownership_release(void)
{
	unsigned int cpu;

	for_each_cpu(cpu, &machine_cpus)
		ownership_cpu_down(cpu);
	guarding = false;
	release_first(hw.general_count);
}

bool ownership_covers(unsigned int cpu)
{
	return !guarding || per_cpu(guards, cpu);
}

/* Perf detaches a CPU's events when it goes offline, and does not bring them back. */
void ownership_cpu_up(unsigned int cpu)
{
	if (guarding)
		guard_cpu(cpu);
}

void ownership_cpu_down(unsigned int cpu)
{
	if (per_cpu(guards, cpu))
		perf_event_release_kernel(per_cpu(guards, cpu));
	per_cpu(guards, cpu) = NULL;
}
