// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* vm-total NAME...: prints the model's totals since power-on, summed over all CPUs. */
#include <cpuid.h>
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "../model/guest_abi.h"

static const char *const names[VM_TOTALS] = {
	[VM_TOTAL_INSTRUCTIONS] = "instructions",
	[VM_TOTAL_KERNEL_INSTRUCTIONS] = "kernel-instructions",
	[VM_TOTAL_MSR_READS] = "msr-reads",
	[VM_TOTAL_MSR_WRITES] = "msr-writes",
	[VM_TOTAL_OP_SAMPLES] = "op-samples",
	[VM_TOTAL_FETCH_SAMPLES] = "fetch-samples",
};

static enum vm_total find_total(const char *name)
{
	for (enum vm_total total = 0; total < VM_TOTALS; total++)
		if (!strcmp(name, names[total]))
			return total;
	errx(2, "unknown total '%s'", name);
}

static uint64_t read_total(enum vm_total total)
{
	uint32_t eax, ebx, ecx, edx;

	__cpuid_count(VM_LEAF_TOTAL, total, eax, ebx, ecx, edx);
	return (uint64_t)edx << 32 | eax;
}

int main(int argc, char **argv)
{
	uint64_t values[VM_TOTALS];

	if (argc < 2)
		errx(2, "usage: vm-total NAME...");
	/* All are read first, so that they describe one moment. */
	for (enum vm_total total = 0; total < VM_TOTALS; total++)
		values[total] = read_total(total);
	for (int i = 1; i < argc; i++)
		printf("%" PRIu64 "%c", values[find_total(argv[i])], i + 1 < argc ? ' ' : '\n');
	return 0;
}
