// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The requests of guest_abi.h. */
#include "qemu/osdep.h"
#include "pmu.h"

static uint64_t machine_total(uint32_t total)
{
	uint64_t sum = 0;
	CPUState *cpu;

	if (total >= VM_TOTALS)
		return 0;
	CPU_FOREACH(cpu)
	sum += qatomic_read(&X86_CPU(cpu)->env.pmu->totals[total]);
	return sum;
}

static int send_to_host(CPUState *cpu, uint32_t fd, uint64_t address, uint32_t size)
{
	g_autofree void *bytes = NULL;

	if (fd < VM_SEND_FIRST_FD || fd > VM_SEND_LAST_FD || size > VM_SEND_MAX_BYTES)
		return EINVAL;
	bytes = g_malloc(size);
	if (cpu_memory_rw_debug(cpu, address, bytes, size, false))
		return EFAULT;
	return qemu_write_full(fd, bytes, size) == size ? 0 : errno;
}

bool host_request(struct pmu *pmu, uint32_t leaf, struct cpuid *regs)
{
	CPUX86State *env = pmu->env;
	uint64_t total;

	switch (leaf) {
	case VM_LEAF_TOTAL:
		retire_earlier(pmu);
		total = machine_total(env->regs[R_ECX]);
		regs->eax = total;
		regs->edx = total >> 32;
		return true;
	case VM_LEAF_SEND:
		regs->eax = send_to_host(env_cpu(env), env->regs[R_ECX], env->regs[R_EBX],
					 env->regs[R_EDX]);
		return true;
	default:
		return false;
	}
}
