// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Kbuild compiles each part alone, and defines HAVE_x in probed.h if PROBE_x compiles. */

#ifdef PROBE_VM_FLAGS_MOD
#include <linux/mm.h>
static void *probe = vm_flags_mod;
#endif

#ifdef PROBE_HRTIMER_SETUP
#include <linux/hrtimer.h>
static void *probe = hrtimer_setup;
#endif

#ifdef PROBE_RDMSRQ_SAFE
#include <asm/msr.h>
static void *probe = rdmsrq_safe;
#endif

#ifdef PROBE_CPUID_API_H
#include <linux/kernel.h>
#include <asm/cpuid/api.h>
#endif

#ifdef PROBE_LEAVE_MM_VOID
#include <linux/mmu_context.h>
static void (*probe)(void) = leave_mm;
#endif
