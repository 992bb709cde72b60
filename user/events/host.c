// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What this machine's processor says about itself. */
#include <cpuid.h>

#include "base/sysfile.h"
#include "events/event.h"

struct leaf {
	unsigned int eax, ebx, ecx, edx;
};

/* All zero if the processor has no such leaf. */
static struct leaf cpuid(unsigned int number)
{
	struct leaf leaf = {};

	__get_cpuid_count(number, 0, &leaf.eax, &leaf.ebx, &leaf.ecx, &leaf.edx);
	return leaf;
}

/* Firmware can turn them off and leave the hybrid bit set. */
static bool has_efficient_cores(void)
{
	char cpus[2];

	return sysfile_read("/sys/bus/event_source/devices/cpu_atom/cpus", cpus, sizeof(cpus)) ||
	       *cpus;
}

struct event_cpu event_cpu_host(void)
{
	struct event_cpu cpu = { .model = cpu_model_host() };

	cpu.hybrid = cpu.model.vendor == VENDOR_INTEL && cpuid(7).edx & BIT(15);
	cpu.core_types = cpu.hybrid && has_efficient_cores() ? EVENT_BOTH_CORE_TYPES : 1;
	return cpu;
}

/* On a hybrid, leaf 0xA gives what both types of core have. */
static uint64_t intel_counters(void)
{
	struct leaf leaf = cpuid(0xa);
	uint64_t version = bits(leaf.eax, 7, 0), fixed = 0;

	if (version >= 2)
		fixed = BIT(bits(leaf.edx, 4, 0)) - 1;
	if (version >= 5)
		fixed |= leaf.ecx;
	return version ? (BIT(bits(leaf.eax, 12, 8)) - 1) | fixed << PMUBENCH_FIXED : 0;
}

static uint64_t amd_counters(void)
{
	struct leaf perfmon = cpuid(0x80000022);

	if (perfmon.eax & BIT(0))
		return BIT(bits(perfmon.ebx, 3, 0)) - 1;
	return cpuid(0x80000001).ecx & BIT(23) ? BIT(6) - 1 : 0;
}

uint64_t event_host_counters(void)
{
	enum cpu_vendor vendor = cpu_model_host().vendor;

	if (vendor == VENDOR_INTEL)
		return intel_counters();
	return vendor == VENDOR_AMD ? amd_counters() : 0;
}

/* The watchdog counts cycles: on Intel's fixed counter, or else on any general one. */
uint64_t event_perf_counters(void)
{
	uint64_t counters = event_host_counters(), fixed_cycles = BIT(PMUBENCH_FIXED + 1);
	long watchdog = 0;

	sysfile_read_long("/proc/sys/kernel/nmi_watchdog", &watchdog);
	if (!watchdog)
		return counters;
	return counters & fixed_cycles ? counters & ~fixed_cycles : counters >> 1;
}
