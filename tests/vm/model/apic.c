// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The model's interrupts, and AMD's extended LVT. An entry delivers an NMI or nothing. */
#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "pmu.h"
#include "hw/i386/apic_internal.h"

#define EXTENDED_FEATURE 0x400
#define EXTENDED_LVT 0x500
#define REGISTER_STRIDE 0x10

#define LVT_WRITABLE (BITS(10, 0) | APIC_LVT_MASKED)

static bool has_extended_space(const CPUX86State *env)
{
	return env->features[FEAT_8000_0001_ECX] & CPUID_EXT3_EXTAPIC;
}

static uint32_t *extended_lvt(CPUX86State *env, unsigned int offset)
{
	unsigned int index = (offset - EXTENDED_LVT) / REGISTER_STRIDE;

	if (!has_extended_space(env) || index >= EXTENDED_LVTS)
		return NULL;
	return &env->pmu->extended_lvt[index];
}

void apic_reset_extended(struct pmu *pmu)
{
	for (unsigned int i = 0; i < EXTENDED_LVTS; i++)
		pmu->extended_lvt[i] = APIC_LVT_MASKED;
}

bool pmu_apic_read(CPUX86State *env, unsigned int offset, uint32_t *value)
{
	const uint32_t *lvt = extended_lvt(env, offset);

	if (lvt)
		*value = *lvt;
	else if (offset == EXTENDED_FEATURE && has_extended_space(env))
		*value = EXTENDED_LVTS << 16;
	else
		return false;
	return true;
}

bool pmu_apic_write(CPUX86State *env, unsigned int offset, uint32_t value)
{
	uint32_t *lvt = extended_lvt(env, offset);

	if (!lvt)
		return false;
	*lvt = value & LVT_WRITABLE;
	return true;
}

/* The NMI arrives when the running block ends, which gives a sample its skid. */
static void deliver(struct pmu *pmu, uint32_t lvt)
{
	CPUState *cpu = env_cpu(pmu->env);
	bool locked = qemu_mutex_iothread_locked();

	if ((lvt & APIC_LVT_MASKED) || extract32(lvt, 8, 3) != APIC_DM_NMI)
		return;

	/* This is cpu_interrupt(), less its refusal to run inside a block under -icount. */
	if (!locked)
		qemu_mutex_lock_iothread();
	cpu->interrupt_request |= CPU_INTERRUPT_NMI;
	qatomic_set(&cpu_neg(cpu)->icount_decr.u16.high, -1);
	if (!locked)
		qemu_mutex_unlock_iothread();
}

void apic_raise_overflow(struct pmu *pmu)
{
	uint32_t *lvt = &APIC_COMMON(env_archcpu(pmu->env)->apic_state)->lvt[APIC_LVT_PERFORM];

	deliver(pmu, *lvt);
	if (pmu->config->profile->vendor->interrupt_masks_lvt)
		*lvt |= APIC_LVT_MASKED;
}

void apic_raise_ibs(struct pmu *pmu)
{
	deliver(pmu, pmu->extended_lvt[IBS_LVT]);
}
