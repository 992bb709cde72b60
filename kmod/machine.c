// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Hotplug, suspend and reboot all come to one thing: a CPU leaves machine_cpus with its
 * registers restored, and is set up again when it returns. Suspend needs its own notifier
 * because the boot CPU is never unplugged; reboot, so that a kexec kernel gets no stray NMI.
 */
#include <linux/cpu.h>
#include <linux/mutex.h>
#include <linux/reboot.h>
#include <linux/suspend.h>

#include "counters.h"
#include "ibs.h"
#include "machine.h"
#include "ownership.h"
#include "snapshot.h"

struct cpumask machine_cpus;

static DEFINE_MUTEX(lock);
static bool halted;
static int hotplug_state;

void machine_lock(void)
{
	cpus_read_lock();
	mutex_lock(&lock);
}

void machine_unlock(void)
{
	mutex_unlock(&lock);
	cpus_read_unlock();
}

static void arrive(unsigned int cpu)
{
	if (halted || cpumask_test_and_set_cpu(cpu, &machine_cpus))
		return;
	ownership_cpu_up(cpu);
	counters_cpu_up(cpu);
	snapshot_cpu_up(cpu);
	ibs_cpu_up(cpu);
}

static void leave(unsigned int cpu)
{
	if (!cpumask_test_and_clear_cpu(cpu, &machine_cpus))
		return;
	ibs_cpu_down(cpu);
	snapshot_cpu_down(cpu);
	counters_cpu_down(cpu);
	ownership_cpu_down(cpu);
}

static int cpu_came(unsigned int cpu)
{
	mutex_lock(&lock);
	arrive(cpu);
	mutex_unlock(&lock);
	return 0;
}

static int cpu_goes(unsigned int cpu)
{
	mutex_lock(&lock);
	leave(cpu);
	mutex_unlock(&lock);
	return 0;
}

static int set_halted(bool halt)
{
	unsigned int cpu;

	machine_lock();
	halted = halt;
	for_each_online_cpu(cpu) {
		if (halt)
			leave(cpu);
		else
			arrive(cpu);
	}
	machine_unlock();
	return NOTIFY_OK;
}

static int power_changes(struct notifier_block *block, unsigned long action, void *unused)
{
	switch (action) {
	case PM_SUSPEND_PREPARE:
	case PM_HIBERNATION_PREPARE:
	case PM_RESTORE_PREPARE:
		return set_halted(true);
	case PM_POST_SUSPEND:
	case PM_POST_HIBERNATION:
	case PM_POST_RESTORE:
		return set_halted(false);
	}
	return NOTIFY_DONE;
}

static int reboots(struct notifier_block *block, unsigned long action, void *unused)
{
	return set_halted(true);
}

static struct notifier_block power_notifier = { .notifier_call = power_changes };
static struct notifier_block reboot_notifier = { .notifier_call = reboots };

int machine_init(void)
{
	/* A dynamic state runs after perf's on the way up, and before it on the way down. */
	hotplug_state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "pmubench:online", cpu_came,
					  cpu_goes);
	if (hotplug_state < 0)
		return hotplug_state;
	/* These fail only for a block that is registered already. */
	register_pm_notifier(&power_notifier);
	register_reboot_notifier(&reboot_notifier);
	return 0;
}

void machine_exit(void)
{
	unregister_reboot_notifier(&reboot_notifier);
	unregister_pm_notifier(&power_notifier);
	cpuhp_remove_state(hotplug_state);
}
