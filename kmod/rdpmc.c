// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The kernel sets CR4.PCE whenever it loads an mm whose perf_rdpmc_allowed is not zero, and
 * only when the loaded mm changes. So a grant marks the mm, and then has each CPU that holds it
 * let go of it. CR4 is never written here: the kernel would not know to clear the bit again.
 */
#include <linux/kthread.h>
#include <linux/sched/mm.h>
#include <linux/workqueue.h>
#include <asm/special_insns.h>

#include "compat.h"
#include "hw.h"
#include "rdpmc.h"

/* Perf counts its mappings in the low bits. Ours is a bit, so repeated grants cannot overflow. */
#define GRANT		BIT(30)
#define FLUSH_GRANT	BIT(29)
#define FLUSH_TIMEOUT	(10 * HZ)

struct flush {
	struct work_struct work;
	struct mm_struct *mm;
	struct completion done;
};

struct kick {
	struct work_struct work;
	s64 served;	/* the newest ticket that was drawn before the work last ran */
};

static DEFINE_PER_CPU(struct kick, kicks);
static DECLARE_WAIT_QUEUE_HEAD(kick_wait);
static atomic64_t tickets;

static struct pmubench_counters *page;
static u32 generation;

/* Only a kernel thread may do this: it holds the mm lazily. */
static void drop_mm(void)
{
	preempt_disable();
	leave_mm();
	preempt_enable();
}

static void kick_work(struct work_struct *work)
{
	s64 ticket = atomic64_read(&tickets);

	drop_mm();
	/* Pairs with the waiter in reload_mm(): the mm was dropped first. */
	smp_store_release(&container_of(work, struct kick, work)->served, ticket);
	wake_up_all(&kick_wait);
}

/* Takes the address of an mm pointer, and clears it if this CPU has no need of a kick. */
static void kick_if_loaded(void *argument)
{
	struct mm_struct **mm = argument;

	if (current->active_mm == *mm)
		queue_work_on(smp_processor_id(), system_highpri_wq, &this_cpu_ptr(&kicks)->work);
	else
		*mm = NULL;
}

static int reload_mm(struct mm_struct *mm)
{
	s64 ticket = atomic64_inc_return(&tickets);
	unsigned int cpu;

	/* A CPU that joins the mask from here on loads the mm afresh. */
	for_each_cpu(cpu, mm_cpumask(mm)) {
		struct kick *kick = per_cpu_ptr(&kicks, cpu);
		struct mm_struct *loaded = mm;

		if (smp_call_function_single(cpu, kick_if_loaded, &loaded, true) || !loaded)
			continue;
		/* A real-time thread of this process can keep the work from running for long. */
		if (wait_event_killable(kick_wait, smp_load_acquire(&kick->served) >= ticket))
			return -EINTR;
	}
	return 0;
}

int rdpmc_map(struct vm_area_struct *vma, void *address)
{
	int err;

	if (vma_pages(vma) != 1)
		return -EINVAL;
	if (vma->vm_flags & VM_WRITE)
		return -EACCES;

	/* mmap_lock keeps a second thread from returning before the first has finished. */
	if (!(atomic_fetch_or(GRANT, &vma->vm_mm->context.perf_rdpmc_allowed) & GRANT)) {
		err = reload_mm(vma->vm_mm);
		if (err)
			return err;
	}
	/* Writing 0 to sysfs overrides every grant. Better an error now than SIGSEGV later. */
	if (!(__read_cr4() & X86_CR4_PCE))
		return -EPERM;

	vm_flags_mod(vma, VM_DONTEXPAND, VM_MAYWRITE);
	return vm_insert_page(vma, vma->vm_start, virt_to_page(address));
}

int rdpmc_map_counters(struct vm_area_struct *vma)
{
	return READ_ONCE(page->generation) ? rdpmc_map(vma, page) : -ENODATA;
}

static void load_granted_mm(struct work_struct *work)
{
	struct flush *flush = container_of(work, struct flush, work);

	drop_mm();
	kthread_use_mm(flush->mm);
	kthread_unuse_mm(flush->mm);
	drop_mm();
	complete(&flush->done);
}

static bool flush_on(unsigned int cpu, struct mm_struct *mm)
{
	struct flush flush = { .mm = mm, .done = COMPLETION_INITIALIZER_ONSTACK(flush.done) };
	bool done;

	INIT_WORK_ONSTACK(&flush.work, load_granted_mm);
	queue_work_on(cpu, system_highpri_wq, &flush.work);
	done = wait_for_completion_timeout(&flush.done, FLUSH_TIMEOUT);
	cancel_work_sync(&flush.work);
	destroy_work_on_stack(&flush.work);
	return done;
}

/*
 * Perf zeroes the counters that it used last, the paused watchdog's for one, when a CPU next
 * loads an mm with a grant. That must happen before they are ours, not in mid-count.
 */
int rdpmc_flush_dirty_counters(const struct cpumask *cpus, struct fault *fault)
{
	struct mm_struct *mm = get_task_mm(current);
	unsigned int cpu;

	if (!mm)
		return -ESRCH;
	atomic_or(FLUSH_GRANT, &mm->context.perf_rdpmc_allowed);
	for_each_cpu(cpu, cpus)
		if (!flush_on(cpu, mm))
			break;
	atomic_andnot(FLUSH_GRANT, &mm->context.perf_rdpmc_allowed);
	mmput(mm);

	if (cpu >= nr_cpu_ids)
		return 0;
	fault->culprit.cpu = cpu;
	return refuse(fault, -ETIMEDOUT, "a real-time task lets no kernel work run");
}

void rdpmc_mark_stale(void)
{
	WRITE_ONCE(page->generation, 0);
	/* Readers must see this before any change to the page or the counters. */
	smp_mb();
}

void rdpmc_publish(const struct config *config, const struct cpumask *counting)
{
	rdpmc_mark_stale();
	page->event_count = config->event_count;
	page->spare = hw.counters & ~hw_counters_of(config->events, config->event_count);
	memcpy(page->events, config->events, sizeof(page->events));
	bitmap_to_arr32(page->cpus, cpumask_bits(counting), nr_cpu_ids);

	generation = generation + 1 ?: 1;
	/* Pairs with the reader's acquire, as the uAPI describes. */
	smp_store_release(&page->generation, generation);
}

const struct pmubench_counters *rdpmc_page(void)
{
	return page;
}

int rdpmc_init(void)
{
	unsigned int cpu;

	BUILD_BUG_ON(sizeof(*page) > PAGE_SIZE || sizeof(struct cpumask) > sizeof(page->cpus));
	for_each_possible_cpu(cpu)
		INIT_WORK(&per_cpu(kicks, cpu).work, kick_work);
	page = (struct pmubench_counters *)get_zeroed_page(GFP_KERNEL);
	return page ? 0 : -ENOMEM;
}

void rdpmc_exit(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		cancel_work_sync(&per_cpu(kicks, cpu).work);
	free_page((unsigned long)page);
}
