// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/bitfield.h>
#include <linux/cpu.h>
#include <linux/smp.h>
#include <asm/cpufeature.h>
#include <asm/processor.h>

#include "compat.h"
#include "hw.h"

/* Event select, on both vendors. INT is never set: counters run free. */
#define SELECT_USR		BIT_ULL(16)
#define SELECT_OS		BIT_ULL(17)
#define SELECT_INT		BIT_ULL(20)
#define SELECT_ANY		BIT_ULL(21)
#define SELECT_EN		BIT_ULL(22)
/* Event, unit mask, edge, invert and counter mask. */
#define SELECT_COMMON		0xff84ffffULL
#define SELECT_AMD_EVENT_HIGH	GENMASK_ULL(35, 32)
#define SELECT_INTEL_EQUAL	BIT_ULL(36)
#define SELECT_INTEL_UMASK2	GENMASK_ULL(47, 40)
#define EVENT_INSTRUCTIONS	0xc0

/* One nibble of Intel's fixed counter control. */
#define FIXED_OS		0x1
#define FIXED_USR		0x2
#define FIXED_ANY		0x4
#define FIXED_PMI		0x8

#define INTEL_COUNT		0xc1
#define INTEL_SELECT		0x186
#define INTEL_FIXED_COUNT	0x309
#define INTEL_CAPABILITIES	0x345
#define INTEL_FULL_WIDTH_WRITES	BIT_ULL(13)
#define INTEL_FIXED_CONTROL	0x38d
#define INTEL_GLOBAL_CONTROL	0x38f
#define INTEL_STATUS_RESET	0x390
#define INTEL_FULL_WIDTH_COUNT	0x4c1
#define INTEL_V6_COUNT		0x1900
#define INTEL_V6_SELECT		0x1901
#define INTEL_V6_FIXED_COUNT	0x1980
#define INTEL_RDPMC_FIXED	BIT(30)

#define AMD_SELECT		0xc0010200
#define AMD_COUNT		0xc0010201
#define AMD_GLOBAL_CONTROL	0xc0000301
#define AMD_STATUS_RESET	0xc0000302
#define AMD_WIDTH		48

/* Narrower than this, a counter could wrap between two folds. */
#define MIN_WIDTH		24

struct hw_info hw;

/* Register numbers. Those that this CPU lacks are 0. */
static struct {
	u32 select, count, fixed_count, stride;
	u32 fixed_control, global_control, status_reset;
	u64 config_mask;
	unsigned int width, fixed_width;
} layout;

/* A hypervisor may fault on any register that its CPUID promises, so all accesses are guarded. */
static u64 read_register(u32 msr)
{
	u64 value;

	return rdmsrq_safe(msr, &value) ? 0 : value;
}

/* Runs on each CPU in turn: hybrid cores differ, and only what all of them have is used. */
static void intersect_intel(void *unused)
{
	u32 eax, ebx, ecx, edx, version, fixed = 0;

	cpuid(0xa, &eax, &ebx, &ecx, &edx);
	version = FIELD_GET(GENMASK(7, 0), eax);
	hw.general_count = min_t(u32, hw.general_count, FIELD_GET(GENMASK(15, 8), eax));
	layout.width = min_t(u32, layout.width, FIELD_GET(GENMASK(23, 16), eax));
	if (version >= 2)
		fixed = BIT(FIELD_GET(GENMASK(4, 0), edx)) - 1;
	if (version >= 5)
		fixed |= ecx;
	layout.fixed_width = min_t(u32, layout.fixed_width, FIELD_GET(GENMASK(12, 5), edx));
	hw.counters &= (BIT_ULL(hw.general_count) - 1) | (u64)fixed << PMUBENCH_FIXED;

	if (version < 3 || (edx & BIT(15)))
		layout.config_mask &= ~SELECT_ANY;
	ebx = 0;
	if (boot_cpu_data.cpuid_level >= 0x23)
		cpuid_count(0x23, 0, &eax, &ebx, &ecx, &edx);
	if (!(ebx & BIT(0)))
		layout.config_mask &= ~SELECT_INTEL_UMASK2;
	if (!(ebx & BIT(1)))
		layout.config_mask &= ~SELECT_INTEL_EQUAL;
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

	layout.select = v6 ? INTEL_V6_SELECT : INTEL_SELECT;
	layout.count = v6 ? INTEL_V6_COUNT : INTEL_COUNT;
	layout.fixed_count = v6 ? INTEL_V6_FIXED_COUNT : INTEL_FIXED_COUNT;
	layout.stride = v6 ? 4 : 1;
	layout.config_mask = SELECT_COMMON | SELECT_ANY | SELECT_INTEL_EQUAL | SELECT_INTEL_UMASK2;
	layout.width = 64;
	layout.fixed_width = 64;
	if (version >= 2) {
		layout.fixed_control = INTEL_FIXED_CONTROL;
		layout.global_control = INTEL_GLOBAL_CONTROL;
		layout.status_reset = INTEL_STATUS_RESET;
	}
	for_each_online_cpu(cpu)
		smp_call_function_single(cpu, intersect_intel, NULL, true);

	if (layout.fixed_width < MIN_WIDTH)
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
		layout.global_control = AMD_GLOBAL_CONTROL;
		layout.status_reset = AMD_STATUS_RESET;
	}
	hw.counters = BIT(hw.general_count) - 1;
	hw.reserved_select = AMD_SELECT;
	hw.reserved_count = AMD_COUNT;
	hw.reserved_stride = 2;

	layout.select = AMD_SELECT;
	layout.count = AMD_COUNT;
	layout.stride = 2;
	layout.config_mask = SELECT_COMMON | SELECT_AMD_EVENT_HIGH;
	layout.width = AMD_WIDTH;
}

int hw_init(void)
{
	cpus_read_lock();
	if (boot_cpu_has(X86_FEATURE_PERFCTR_CORE))
		describe_amd();
	else if (boot_cpu_data.x86_vendor == X86_VENDOR_INTEL &&
		 boot_cpu_has(X86_FEATURE_ARCH_PERFMON))
		describe_intel();
	cpus_read_unlock();

	if (!(hw.counters & (BIT_ULL(PMUBENCH_FIXED) - 1)) || layout.width < MIN_WIDTH) {
		hw.counters = 0;
		hw.missing = boot_cpu_has(X86_FEATURE_HYPERVISOR) ?
			     "this virtual machine has no PMU" :
			     "this CPU has neither Intel's nor AMD's core counters";
	}
	return 0;
}

static bool is_fixed(unsigned int counter)
{
	return counter >= PMUBENCH_FIXED;
}

static u32 select_register(unsigned int counter)
{
	return layout.select + counter * layout.stride;
}

static u32 count_register(unsigned int counter)
{
	if (is_fixed(counter))
		return layout.fixed_count + (counter - PMUBENCH_FIXED) * layout.stride;
	return layout.count + counter * layout.stride;
}

static unsigned int fixed_shift(unsigned int counter)
{
	return 4 * (counter - PMUBENCH_FIXED);
}

int hw_check_event(const struct pmubench_event *event, struct fault *fault)
{
	if (event->counter >= HW_COUNTER_IDS || !test_bit(event->counter, &hw.counters))
		return refuse(fault, -EINVAL, "this CPU has no such counter");
	if (event->config & ~(is_fixed(event->counter) ? 0 : layout.config_mask))
		return refuse(fault, -EINVAL, "the encoding has bits that this counter lacks");
	return 0;
}

void hw_describe_event(struct pmubench_event *event)
{
	if (is_fixed(event->counter)) {
		event->rdpmc_index = INTEL_RDPMC_FIXED | (event->counter - PMUBENCH_FIXED);
		event->width = layout.fixed_width;
	} else {
		event->rdpmc_index = event->counter;
		event->width = layout.width;
	}
}

int hw_save(struct hw_saved *saved, struct fault *fault)
{
	unsigned int counter;

	saved->fixed_control = layout.fixed_control ? read_register(layout.fixed_control) : 0;
	saved->global_control = layout.global_control ? read_register(layout.global_control) : 0;

	for_each_set_bit(counter, &hw.counters, HW_COUNTER_IDS) {
		int err = rdmsrq_safe(count_register(counter), &saved->count[counter]);
		bool running;

		if (is_fixed(counter)) {
			running = saved->fixed_control >> fixed_shift(counter) &
				  (FIXED_OS | FIXED_USR);
		} else {
			err |= rdmsrq_safe(select_register(counter), &saved->control[counter]);
			running = saved->control[counter] & SELECT_EN;
		}
		if (!err && !running)
			continue;

		fault->culprit.cpu = smp_processor_id();
		fault->culprit.counter = counter;
		if (err)
			return refuse(fault, -ENODEV, "a counter that CPUID lists cannot be read");
		return refuse(fault, -EBUSY, "something else has left a counter running");
	}
	return 0;
}

static void restore_count(unsigned int counter, u64 value)
{
	u32 msr = count_register(counter);

	/* Intel's oldest counter registers sign-extend what is written from 32 bits. */
	if (layout.count == INTEL_COUNT && !is_fixed(counter) && boot_cpu_has(X86_FEATURE_PDCM) &&
	    (read_register(INTEL_CAPABILITIES) & INTEL_FULL_WIDTH_WRITES))
		msr = INTEL_FULL_WIDTH_COUNT + counter;
	wrmsrq_safe(msr, value);
}

void hw_restore(const struct hw_saved *saved)
{
	unsigned int counter;

	if (layout.fixed_control)
		wrmsrq_safe(layout.fixed_control, saved->fixed_control);
	for_each_set_bit(counter, &hw.counters, HW_COUNTER_IDS) {
		if (!is_fixed(counter))
			wrmsrq_safe(select_register(counter), saved->control[counter]);
		restore_count(counter, saved->count[counter]);
	}
	if (layout.global_control) {
		wrmsrq_safe(layout.global_control, saved->global_control);
		/* A wrap sets its status bit even without INT, and perf's handler would warn. */
		wrmsrq_safe(layout.status_reset, hw.counters);
	}
}

int hw_self_test(struct fault *fault)
{
	const struct pmubench_event event = {
		.config = EVENT_INSTRUCTIONS,
		.counter = __ffs(hw.counters),
		.modes = PMUBENCH_MODE_KERNEL,
	};
	struct hw_saved saved;
	u64 first, second;
	int err = hw_save(&saved, fault);

	if (err)
		return err;
	/* AMD's CPUID states no width, so see how many of the 48 bits hold a value. */
	if (layout.count == AMD_COUNT) {
		wrmsrq_safe(count_register(event.counter), GENMASK_ULL(AMD_WIDTH - 1, 0));
		layout.width = fls64(hw_read(event.counter));
	}
	hw_start(&event);
	first = hw_read(event.counter);
	second = hw_read(event.counter);
	hw_restore(&saved);

	if (first == second || layout.width < MIN_WIDTH)
		return refuse(fault, -ENODEV,
			      "the counters do not count: a hypervisor is only pretending to have them");
	return 0;
}

u64 hw_control_for(const struct pmubench_event *event)
{
	return event->config | SELECT_EN | (event->modes & PMUBENCH_MODE_USER ? SELECT_USR : 0) |
	       (event->modes & PMUBENCH_MODE_KERNEL ? SELECT_OS : 0);
}

/* A write that fails shows when the control is read back. */
void hw_start(const struct pmubench_event *event)
{
	unsigned int counter = event->counter;

	wrmsrq_safe(count_register(counter), 0);
	if (is_fixed(counter)) {
		u64 others = read_register(layout.fixed_control) & ~(0xfULL << fixed_shift(counter));
		u64 nibble = (event->modes & PMUBENCH_MODE_USER ? FIXED_USR : 0) |
			     (event->modes & PMUBENCH_MODE_KERNEL ? FIXED_OS : 0);

		wrmsrq_safe(layout.fixed_control, others | nibble << fixed_shift(counter));
	} else {
		wrmsrq_safe(select_register(counter), hw_control_for(event));
	}
	/* Both vendors number the global control's bits as we number counters. */
	if (layout.global_control)
		wrmsrq_safe(layout.global_control,
			    read_register(layout.global_control) | hw.counters);
}

u64 hw_read(unsigned int counter)
{
	return read_register(count_register(counter));
}

static u64 read_fixed_control(unsigned int counter)
{
	u64 nibble = read_register(layout.fixed_control) >> fixed_shift(counter);

	return (nibble & FIXED_OS ? SELECT_OS | SELECT_EN : 0) |
	       (nibble & FIXED_USR ? SELECT_USR | SELECT_EN : 0) |
	       (nibble & FIXED_ANY ? SELECT_ANY : 0) | (nibble & FIXED_PMI ? SELECT_INT : 0);
}

u64 hw_read_control(unsigned int counter)
{
	u64 control = is_fixed(counter) ? read_fixed_control(counter) :
					  read_register(select_register(counter));

	if (layout.global_control && !(read_register(layout.global_control) & BIT_ULL(counter)))
		control &= ~SELECT_EN;
	return control;
}
