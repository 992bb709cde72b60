/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What the emulated machine offers its guest beyond real hardware. The requests are CPUID leaves,
 * because those need no privilege and touch no register that a test might be watching.
 */
#ifndef PMU_GUEST_ABI_H
#define PMU_GUEST_ABI_H

/* ECX is an enum vm_total; its sum over all CPUs comes back in EDX:EAX. */
#define VM_LEAF_TOTAL 0x4f000000

enum vm_total {
	VM_TOTAL_INSTRUCTIONS,
	VM_TOTAL_KERNEL_INSTRUCTIONS,
	VM_TOTAL_MSR_READS,
	VM_TOTAL_MSR_WRITES,
	VM_TOTAL_OP_SAMPLES,
	VM_TOTAL_FETCH_SAMPLES,
	VM_TOTALS,
};

/*
 * Writes EDX bytes at RBX, which must be resident, to the emulator's file descriptor ECX.
 * EAX comes back as 0 or an errno value.
 */
#define VM_LEAF_SEND 0x4f000001

#define VM_SEND_FIRST_FD 3
#define VM_SEND_LAST_FD 6
#define VM_SEND_MAX_BYTES 65536

#endif
