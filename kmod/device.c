// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* /dev/pmubench: the file operations, as include/pmubench_uapi.h describes them. */
#include <linux/miscdevice.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/slab.h>

#include "device.h"
#include "machine.h"
#include "rdpmc.h"
#include "reader.h"
#include "set.h"

#define RING_OFFSET_PAGES	(PMUBENCH_RING_OFFSET(0) >> PAGE_SHIFT)

static int device_open(struct inode *inode, struct file *file)
{
	/* The opener's right counts, so a collector can open as root and then drop it. */
	file->private_data = reader_create(ns_capable_noaudit(&init_user_ns, CAP_PERFMON) ||
					   ns_capable_noaudit(&init_user_ns, CAP_SYS_ADMIN));
	return file->private_data ? stream_open(inode, file) : -ENOMEM;
}

/* A mapping holds the file, so this comes after the last munmap(). */
static int device_release(struct inode *inode, struct file *file)
{
	reader_destroy(file->private_data);
	return 0;
}

static int attach_by_default(struct reader *reader)
{
	struct pmubench_attach request = {};
	struct fault fault = FAULT_INIT;
	int err = reader_is_attached(reader) ? 0 : reader_attach(reader, &request, &fault);

	return err == -EISCONN ? 0 : err;
}

static ssize_t device_read(struct file *file, char __user *buffer, size_t size, loff_t *offset)
{
	struct pmubench_record __user *records = (struct pmubench_record __user *)buffer;
	struct reader *reader = file->private_data;
	long count;
	int err;

	if (size < sizeof(*records))
		return size ? -EINVAL : 0;
	err = attach_by_default(reader);

	while (!err) {
		bool ended = reader_has_ended(reader);

		count = reader_copy_out(reader, records, size / sizeof(*records));
		if (count < 0)
			return count;
		if (count || ended)
			return count * sizeof(*records);
		if (file->f_flags & O_NONBLOCK)
			return -EAGAIN;
		err = wait_event_interruptible(reader->wait,
					       reader_is_ready(reader) || reader_has_ended(reader));
	}
	return err;
}

static __poll_t device_poll(struct file *file, poll_table *table)
{
	struct reader *reader = file->private_data;
	__poll_t events;

	poll_wait(file, &reader->wait, table);
	if (attach_by_default(reader))
		return EPOLLERR;
	events = reader_has_ended(reader) ? EPOLLHUP : 0;
	return reader_is_ready(reader) ? events | EPOLLIN | EPOLLRDNORM : events;
}

static struct set *set_of(const struct reader *reader)
{
	/* Pairs with ioctl_count(). */
	return smp_load_acquire(&reader->set);
}

static int device_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct reader *reader = file->private_data;
	unsigned long cpu = vma->vm_pgoff / RING_OFFSET_PAGES - 1;

	if (!(vma->vm_flags & VM_MAYSHARE))
		return -EINVAL;
	if (vma->vm_pgoff == PMUBENCH_COUNTERS_OFFSET >> PAGE_SHIFT)
		return rdpmc_map_counters(vma);
	if (vma->vm_pgoff == PMUBENCH_THREAD_OFFSET >> PAGE_SHIFT)
		return set_of(reader) ? set_mmap(set_of(reader), vma) : -ENOTCONN;
	if (vma->vm_pgoff % RING_OFFSET_PAGES)
		return -EINVAL;
	if (!reader_is_attached(reader))
		return -ENOTCONN;
	if (cpu >= nr_cpu_ids || !cpu_possible(cpu))
		return -ENODEV;
	return ring_mmap(per_cpu_ptr(reader->rings, cpu), vma);
}

static const char *reason_for(int err, const struct fault *fault)
{
	if (fault->text)
		return fault->text;
	switch (err) {
	case 0:
		return "";
	case -ESRCH:
		return "there is no such process";
	case -EISCONN:
		return "this descriptor is in use already";
	case -ENOMEM:
		return "out of memory";
	}
	return "the kernel refused a perf event or a tracepoint";
}

static int ioctl_attach(struct reader *reader, struct pmubench_attach __user *user)
{
	struct pmubench_attach request;
	struct fault fault = FAULT_INIT;
	int err;

	if (copy_from_user(&request, user, sizeof(request)))
		return -EFAULT;
	request.holder = 0;
	err = reader_attach(reader, &request, &fault);
	strscpy_pad(request.reason, reason_for(err, &fault), sizeof(request.reason));
	return copy_to_user(user, &request, sizeof(request)) ? -EFAULT : err;
}

static int ioctl_stats(struct reader *reader, struct pmubench_stats __user *user)
{
	struct pmubench_stats stats;
	int err;

	if (copy_from_user(&stats, user, sizeof(stats)))
		return -EFAULT;
	err = reader_stats(reader, &stats);
	if (!err && copy_to_user(user, &stats, sizeof(stats)))
		err = -EFAULT;
	return err;
}

static int ioctl_counters(struct pmubench_counters __user *user)
{
	struct pmubench_counters *copy;
	int err = 0;

	machine_lock();
	copy = kmemdup(rdpmc_page(), sizeof(*copy), GFP_KERNEL);
	machine_unlock();

	if (!copy)
		return -ENOMEM;
	if (!copy->generation)
		err = -ENODATA;
	else if (copy_to_user(user, copy, sizeof(*copy)))
		err = -EFAULT;
	kfree(copy);
	return err;
}

static int ioctl_count(struct reader *reader, struct pmubench_count __user *user)
{
	struct pmubench_count *request = memdup_user(user, sizeof(*request));
	struct fault fault = FAULT_INIT;
	struct set *set;
	int err;

	if (IS_ERR(request))
		return PTR_ERR(request);
	set = set_of(reader) ? ERR_PTR(-EISCONN) : set_create(request, reader->privileged, &fault);
	err = PTR_ERR_OR_ZERO(set);
	if (!err && cmpxchg_release(&reader->set, NULL, set)) {
		set_destroy(set);
		err = -EISCONN;
	}

	request->culprit = fault.culprit.event;
	strscpy_pad(request->reason, reason_for(err, &fault), sizeof(request->reason));
	if (copy_to_user(user, request, sizeof(*request)))
		err = -EFAULT;
	kfree(request);
	return err;
}

static int ioctl_totals(struct set *set, struct pmubench_set_totals __user *user)
{
	struct pmubench_set_totals totals;
	int err = set ? set_totals(set, &totals) : -ENOTCONN;

	if (!err && copy_to_user(user, &totals, sizeof(totals)))
		err = -EFAULT;
	return err;
}

static long device_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct reader *reader = file->private_data;
	void __user *user = (void __user *)argument;

	switch (command) {
	case PMUBENCH_IOC_ABI:
		return put_user(PMUBENCH_ABI, (u32 __user *)user);
	case PMUBENCH_IOC_ATTACH:
		return ioctl_attach(reader, user);
	case PMUBENCH_IOC_STOP:
		if (!reader_is_attached(reader))
			return -ENOTCONN;
		reader_stop(reader);
		return 0;
	case PMUBENCH_IOC_STATS:
		return reader_is_attached(reader) ? ioctl_stats(reader, user) : -ENOTCONN;
	case PMUBENCH_IOC_COUNTERS:
		return ioctl_counters(user);
	case PMUBENCH_IOC_COUNT:
		return ioctl_count(reader, user);
	case PMUBENCH_IOC_TOTALS:
		return ioctl_totals(set_of(reader), user);
	}
	return -ENOTTY;
}

static const struct file_operations operations = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.read = device_read,
	.poll = device_poll,
	.mmap = device_mmap,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

/* The group is udev's to set. */
static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KBUILD_MODNAME,
	.fops = &operations,
	.mode = 0660,
};

int device_init(void)
{
	return misc_register(&device);
}

void device_exit(void)
{
	misc_deregister(&device);
}
