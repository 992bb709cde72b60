// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/bitfield.h>
#include <linux/cpu.h>
#include <linux/smp.h>
#include <asm/cpufeature.h>
#include <asm/processor.h>

#include "compat.h"
#include "hw.h"
#include "hw_layout.h"

struct hw_info hw;
struct hw_layout hw_layout __read_mostly;

/* Runs on each CPU in turn: hybrid cores differ, and only what all of them have is used. */
static void intersect_intel(void *unused)
{
	u32 eax, ebx, ecx, edx, version, fixed = 0;

	cpuid(0xa, &eax, &ebx, &ecx, &edx);
	version = FIELD_GET(GENMASK(7, 0), eax);
	hw.general_count = min_t(u32, hw.general_count, FIELD_GET(GENMASK(15, 8), eax));
	hw_layout.width = min_t(u32, hw_layout.width, FIELD_GET(GENMASK(23, 16), eax));
	if (version >= 2)
		fixed = BIT(FIELD_GET(GENMASK(4, 0), edx)) - 1;
	if (version >= 5)
		fixed |= ecx;
	hw_layout.fixed_width = min_t(u32, hw_layout.fixed_width, FIELD_GET(GENMASK(12, 5), edx));
	hw.counters &= (BIT_ULL(hw.general_count) - 1) | (u64)fixed << PMUBENCH_FIXED;

	if (version < 3 || (edx & BIT(15)))
		hw_layout.config_mask &= ~SELECT_ANY;
	ebx = 0;
	if (boot_cpu_data.cpuid_level >= 0x23)
		cpuid_count(0x23, 0, &eax, &ebx, &ecx, &edx);
	if (!(ebx & BIT(0)))
		hw_layout.config_mask &= ~SELECT_INTEL_UMASK2;
	if (!(ebx & BIT(1)))
		hw_layout.config_mask &= ~SELECT_INTEL_EQUAL;
}

static void describe_intel(void)
{
	unsigned int cpu, version = cpuid_eax(0xa) & 0xff;
	bool v6 = version >= 6;

	hw.counters = GENMASK_ULL(HW_COUNTER_IDS - 1, 0);
	/* The old register numbers have room for eight. */
	hw.general_count = v6 ? PMUBENCH_FIXED : 8;
	hw.reserved_select = INTEL_SELECT;
	hw.reserved_count = INTEL_COUNT;
	hw.reserved_stride = 1;
	hw.needs_guard = v6;

	hw_layout.select = v6 ? INTEL_V6_SELECT : INTEL_SELECT;
	hw_layout.count = v6 ? INTEL_V6_COUNT : INTEL_COUNT;
	hw_layout.fixed_count = v6 ? INTEL_V6_FIXED_COUNT : INTEL_FIXED_COUNT;
	hw_layout.stride = v6 ? 4 : 1;
	hw_layout.config_mask = SELECT_COMMON | SELECT_ANY | SELECT_INTEL_EQUAL |
				SELECT_INTEL_UMASK2;
	hw_layout.hybrid = boot_cpu_has(X86_FEATURE_HYBRID_CPU);
	hw_layout.width = 64;
	hw_layout.fixed_width = 64;
	if (version >= 2) {
		hw_layout.fixed_control = INTEL_FIXED_CONTROL;
		hw_layout.global_control = INTEL_GLOBAL_CONTROL;
		hw_layout.status_reset = INTEL_STATUS_RESET;
	}
	for_each_online_cpu(cpu)
		smp_call_function_single(cpu, intersect_intel, NULL, true);

	if (hw_layout.fixed_width < MIN_WIDTH)
		hw.counters &= BIT_ULL(PMUBENCH_FIXED) - 1;
	/* The guard's counter. */
	if (hw.needs_guard)
		__clear_bit(0, &hw.counters);
	/* With Skylake's TSX microcode, a transaction overwrites counter 3. */
	if (boot_cpu_has(X86_FEATURE_TSX_FORCE_ABORT) && boot_cpu_has(X86_FEATURE_RTM))
		__clear_bit(3, &hw.counters);
}

static void describe_amd(void)
{
	hw.general_count = 6;
	if (boot_cpu_data.extended_cpuid_level >= 0x80000022 && (cpuid_eax(0x80000022) & BIT(0))) {
		hw.general_count = cpuid_ebx(0x80000022) & 0xf;
		hw_layout.global_control = AMD_GLOBAL_CONTROL;
		hw_layout.status_reset = AMD_STATUS_RESET;
	}
	hw.counters = BIT(hw.general_count) - 1;
	hw.reserved_select = AMD_SELECT;
	hw.reserved_count = AMD_COUNT;
	hw.reserved_stride = 2;

	hw_layout.select = AMD_SELECT;
	hw_layout.count = AMD_COUNT;
	hw_layout.stride = 2;
	hw_layout.config_mask = SELECT_COMMON | SELECT_AMD_EVENT_HIGH;
	hw_layout.width = AMD_WIDTH;
	hw_layout.amd = true;
}

void hw_describe(void)
{
	cpus_read_lock();
	if (boot_cpu_has(X86_FEATURE_PERFCTR_CORE))
		describe_amd();
	else if (boot_cpu_data.x86_vendor == X86_VENDOR_INTEL &&
		 boot_cpu_has(X86_FEATURE_ARCH_PERFMON))
		describe_intel();
	cpus_read_unlock();

	if (!(hw.counters & (BIT_ULL(PMUBENCH_FIXED) - 1)) || hw_layout.width < MIN_WIDTH) {
		hw.counters = 0;
		hw.missing = boot_cpu_has(X86_FEATURE_HYPERVISOR) ?
			     "this virtual machine has no PMU" :
			     "this CPU has neither Intel's nor AMD's core counters";
	}
}
