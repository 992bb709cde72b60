/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The module is written for the newest kernel. What older ones lack is supplied here. */
#ifndef PMUBENCH_COMPAT_H
#define PMUBENCH_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/mmu_context.h>
#include <linux/version.h>
#include <asm/msr.h>

#include "probed.h"

#ifdef HAVE_CPUID_API_H
#include <asm/cpuid/api.h>
#endif

#if LINUX_VERSION_MAJOR * 100 + LINUX_VERSION_PATCHLEVEL < 514
#error "pmubench needs Linux 5.14 or later"
#endif

#ifndef HAVE_VM_FLAGS_MOD
static inline void vm_flags_mod(struct vm_area_struct *vma, vm_flags_t set, vm_flags_t clear)
{
	vma->vm_flags = (vma->vm_flags | set) & ~clear;
}
#endif

#ifndef HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#ifndef HAVE_RDMSRQ_SAFE
#define rdmsrq_safe rdmsrl_safe
#define wrmsrq_safe wrmsrl_safe
#define native_wrmsrq native_wrmsrl
#endif

#ifndef HAVE_LEAVE_MM_VOID
#undef leave_mm
#define leave_mm() leave_mm(smp_processor_id())
#endif

#endif
