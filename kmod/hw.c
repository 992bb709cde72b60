// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A hypervisor may fault on any register that its CPUID promises, so all accesses are guarded. */
#include <linux/percpu.h>
#include <linux/smp.h>
#include <asm/cpufeature.h>
#include <asm/processor.h>

#include "compat.h"
#include "hw.h"
#include "hw_layout.h"

#define CPUID_CORE_TYPE		0x1a
#define CORE_TYPE_ATOM		0x20
#define MERGE_CONTROL		(EVENT_AMD_MERGE | SELECT_EN)

struct trial {
	const struct pmubench_event *event;
	bool rejected;
};

/* Too large for the few kilobytes of static per-CPU space that all modules share. */
struct hw_cpu __percpu *hw_cpus __read_mostly;

static u64 read_register(u32 msr)
{
	u64 value;

	return !msr || rdmsrq_safe(msr, &value) ? 0 : value;
}

static u32 select_register(unsigned int counter)
{
	return hw_layout.select + counter * hw_layout.stride;
}

static u32 count_register(unsigned int counter)
{
	if (hw_is_fixed(counter))
		return hw_layout.fixed_count + (counter - PMUBENCH_FIXED) * hw_layout.stride;
	return hw_layout.count + counter * hw_layout.stride;
}

static unsigned int fixed_shift(unsigned int counter)
{
	return 4 * (counter - PMUBENCH_FIXED);
}

static enum pmubench_core_type this_core_type(void)
{
	return hw_layout.hybrid && cpuid_eax(CPUID_CORE_TYPE) >> 24 == CORE_TYPE_ATOM ?
	       PMUBENCH_CORE_EFFICIENT : PMUBENCH_CORE_PERFORMANCE;
}

/* In the layout of an event select, whichever kind of counter it is. */
static u64 read_select(unsigned int counter)
{
	u64 nibble;

	if (!hw_is_fixed(counter))
		return read_register(select_register(counter));
	nibble = read_register(hw_layout.fixed_control) >> fixed_shift(counter);
	return (nibble & FIXED_OS ? SELECT_OS | SELECT_EN : 0) |
	       (nibble & FIXED_USR ? SELECT_USR | SELECT_EN : 0) |
	       (nibble & FIXED_ANY ? SELECT_ANY : 0) | (nibble & FIXED_PMI ? SELECT_INT : 0);
}

/* A write that fails shows when the control is read back. */
static void write_select(struct hw_cpu *cpu, unsigned int counter, u64 control)
{
	u64 others, nibble;

	cpu->control[counter] = control;
	if (!hw_is_fixed(counter)) {
		wrmsrq_safe(select_register(counter), control);
		return;
	}
	others = read_register(hw_layout.fixed_control) & ~(0xfULL << fixed_shift(counter));
	nibble = (control & SELECT_USR ? FIXED_USR : 0) | (control & SELECT_OS ? FIXED_OS : 0);
	wrmsrq_safe(hw_layout.fixed_control, others | nibble << fixed_shift(counter));
}

int hw_check_idle(struct fault *fault)
{
	unsigned int counter;

	if (this_cpu_ptr(hw_cpus)->held)
		return 0;
	for_each_set_bit(counter, &hw.counters, HW_COUNTER_IDS) {
		u64 unused;
		int err = rdmsrq_safe(count_register(counter), &unused);

		if (!err && !(read_select(counter) & SELECT_EN))
			continue;
		fault->culprit.cpu = smp_processor_id();
		fault->culprit.counter = counter;
		if (err)
			return refuse(fault, -ENODEV, "a counter that CPUID lists cannot be read");
		return refuse(fault, -EBUSY, "something else has left a counter running");
	}
	return 0;
}

int hw_first_running(void)
{
	unsigned int counter;

	for (counter = 0; counter < HW_COUNTER_IDS; counter++)
		if (read_select(counter) & SELECT_EN)
			return counter;
	return -1;
}

int hw_take(struct fault *fault)
{
	struct hw_cpu *cpu = this_cpu_ptr(hw_cpus);
	int err = hw_check_idle(fault);
	unsigned int i;

	if (err)
		return err;
	memset(cpu, 0, sizeof(*cpu));
	cpu->held = true;
	cpu->type = this_core_type();

	cpu->saved.fixed_control = read_register(hw_layout.fixed_control);
	cpu->saved.global_control = read_register(hw_layout.global_control);
	for_each_set_bit(i, &hw.counters, HW_COUNTER_IDS) {
		cpu->saved.count[i] = read_register(count_register(i));
		if (!hw_is_fixed(i))
			cpu->saved.control[i] = read_select(i);
	}
	/* Both vendors number the global control's bits as we number counters. */
	if (hw_layout.global_control)
		wrmsrq_safe(hw_layout.global_control, cpu->saved.global_control | hw.counters);
	return 0;
}

static void write_count(unsigned int counter, u64 value)
{
	u32 msr = count_register(counter);

	/* Intel's oldest counter registers sign-extend what is written from 32 bits. */
	if (hw_layout.count == INTEL_COUNT && !hw_is_fixed(counter) &&
	    boot_cpu_has(X86_FEATURE_PDCM) &&
	    (read_register(INTEL_CAPABILITIES) & INTEL_FULL_WIDTH_WRITES))
		msr = INTEL_FULL_WIDTH_COUNT + counter;
	wrmsrq_safe(msr, value);
}

void hw_give_back(void)
{
	struct hw_cpu *cpu = this_cpu_ptr(hw_cpus);
	unsigned int i;

	cpu->held = false;
	if (hw_layout.fixed_control)
		wrmsrq_safe(hw_layout.fixed_control, cpu->saved.fixed_control);
	for_each_set_bit(i, &hw.counters, PMUBENCH_FIXED)
		wrmsrq_safe(select_register(i), cpu->saved.control[i]);
	/* After every select, so that no pair is still merged. */
	for_each_set_bit(i, &hw.counters, HW_COUNTER_IDS)
		write_count(i, cpu->saved.count[i]);
	for (i = 0; i < HW_EXTRAS; i++)
		if (cpu->extra_users[i])
			wrmsrq_safe(hw_extra_msrs[i], cpu->saved.extra[i]);

	if (hw_layout.global_control) {
		wrmsrq_safe(hw_layout.global_control, cpu->saved.global_control);
		/* A wrap sets its status bit even without INT, and perf's handler would warn. */
		wrmsrq_safe(hw_layout.status_reset, hw.counters);
	}
}

int hw_self_test(struct fault *fault)
{
	unsigned int counter = __ffs(hw.counters);
	int err = hw_take(fault);
	u64 count;

	if (err)
		return err;
	/* AMD's CPUID states no width, so see how many of the 48 bits hold a value. */
	if (hw_layout.amd) {
		write_count(counter, GENMASK_ULL(AMD_WIDTH - 1, 0));
		hw_layout.width = fls64(read_register(count_register(counter)));
	}
	write_count(counter, 0);
	write_select(this_cpu_ptr(hw_cpus), counter, EVENT_INSTRUCTIONS | SELECT_OS | SELECT_EN);
	count = read_register(count_register(counter));
	count = read_register(count_register(counter)) - count;
	hw_give_back();

	if (!count || hw_layout.width < MIN_WIDTH)
		return refuse(fault, -ENODEV,
			      "the counters do not count: a hypervisor only pretends to have them");
	return 0;
}

static void try_extra_here(void *argument)
{
	struct trial *trial = argument;
	const struct pmubench_encoding *encoding = &trial->event->encodings[this_core_type()];
	u64 old;

	if (!encoding->extra_msr)
		return;
	if (rdmsrq_safe(encoding->extra_msr, &old) ||
	    wrmsrq_safe(encoding->extra_msr, encoding->extra_value))
		WRITE_ONCE(trial->rejected, true);
	else
		wrmsrq_safe(encoding->extra_msr, old);
}

/* Which bits are valid differs from model to model, and the register itself knows best. */
int hw_try_extras(const struct pmubench_event *events, unsigned int count,
		  const struct cpumask *cpus, struct fault *fault)
{
	unsigned int i;

	for (i = 0; i < count; i++) {
		struct trial trial = { .event = &events[i] };

		if (events[i].encodings[0].extra_msr || events[i].encodings[1].extra_msr)
			on_each_cpu_mask(cpus, try_extra_here, &trial, true);
		if (trial.rejected) {
			fault->culprit.event = i;
			return refuse(fault, -EINVAL, "this CPU rejects the extra MSR's value");
		}
	}
	return 0;
}

static noinline void load_extra(struct hw_cpu *cpu, const struct pmubench_encoding *encoding,
				unsigned int counter)
{
	int i = hw_extra_index(encoding->extra_msr);

	if (!cpu->extra_users[i]) {
		cpu->saved.extra[i] = read_register(encoding->extra_msr);
		cpu->extra[i] = cpu->saved.extra[i];
	}
	__set_bit(counter, &cpu->extra_users[i]);
	if (cpu->extra[i] != encoding->extra_value) {
		cpu->extra[i] = encoding->extra_value;
		wrmsrq_safe(encoding->extra_msr, encoding->extra_value);
	}
}

static void verify_counter(struct hw_cpu *cpu, unsigned int counter)
{
	u64 control = cpu->control[counter];

	if (control && hw_read_control(counter) != control)
		__set_bit(control == MERGE_CONTROL ? counter - 1 : counter, &cpu->disturbed);
}

static noinline void reprogram(struct hw_cpu *cpu, unsigned int counter, u64 control, bool paired)
{
	/* Or the write would hide that someone else has been here. */
	verify_counter(cpu, counter);
	/* AMD wants the odd half of a pair set first; and no other event should find it set. */
	if (paired)
		write_select(cpu, counter + 1, MERGE_CONTROL);
	else if (hw_layout.amd && cpu->control[counter + 1] == MERGE_CONTROL)
		write_select(cpu, counter + 1, 0);
	write_select(cpu, counter, control);
}

void hw_load(struct hw_cpu *cpu, const struct pmubench_event *event)
{
	const struct pmubench_encoding *encoding = &event->encodings[cpu->type];
	u64 control = encoding->config | SELECT_EN | event->modes * SELECT_USR;
	bool paired = encoding->flags & PMUBENCH_PAIRED;
	unsigned int counter = event->counter;

	static_assert(PMUBENCH_MODE_USER == 1 && PMUBENCH_MODE_KERNEL * SELECT_USR == SELECT_OS);
	if (unlikely(encoding->extra_msr))
		load_extra(cpu, encoding, counter);
	if (cpu->control[counter] != control ||
	    (paired && cpu->control[counter + 1] != MERGE_CONTROL))
		reprogram(cpu, counter, control, paired);
}

u64 hw_preset(const struct pmubench_event *event)
{
	write_count(event->counter, BIT_ULL(event->width - 2));
	return read_register(count_register(event->counter));
}

u64 hw_read_control(unsigned int counter)
{
	u64 control = read_select(counter);

	if (hw_layout.global_control && !(read_register(hw_layout.global_control) & BIT(counter)))
		control &= ~SELECT_EN;
	return control;
}

void hw_verify(struct hw_cpu *cpu)
{
	unsigned int i;

	if (!cpu->held)
		return;
	for_each_set_bit(i, &hw.counters, HW_COUNTER_IDS)
		verify_counter(cpu, i);
	for (i = 0; i < HW_EXTRAS; i++)
		if (cpu->extra_users[i] && read_register(hw_extra_msrs[i]) != cpu->extra[i])
			cpu->disturbed |= cpu->extra_users[i];
}

int hw_init(void)
{
	hw_describe();
	hw_cpus = alloc_percpu(struct hw_cpu);
	return hw_cpus ? 0 : -ENOMEM;
}

void hw_exit(void)
{
	free_percpu(hw_cpus);
}
