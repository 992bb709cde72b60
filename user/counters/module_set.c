// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <fcntl.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.h"
#include "counters/module_set.h"

static int open_device(void)
{
	int device = open(PMUBENCH_DEVICE, O_RDONLY | O_CLOEXEC);

	if (device >= 0)
		return device;
	if (errno == ENOENT)
		return error_set(
			ENOENT,
			"the module is not loaded: run 'sudo modprobe pmubench' and 'sudo pmubench-ctl enable'");
	if (errno == EACCES)
		return error_set(
			EACCES, PMUBENCH_DEVICE
			" is for root and group pmubench: run 'sudo usermod -aG pmubench $USER' and log in again");
	return error_sys("cannot open " PMUBENCH_DEVICE);
}

static bool has_perfmon(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[_LINUX_CAPABILITY_U32S_3] = {};

	syscall(SYS_capget, &header, data);
	return data[CAP_TO_INDEX(CAP_PERFMON)].effective & CAP_TO_MASK(CAP_PERFMON) ||
	       data[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective & CAP_TO_MASK(CAP_SYS_ADMIN);
}

static int ask_counters(int device, struct pmubench_counters *counters)
{
	__u32 abi = 0;

	if (ioctl(device, PMUBENCH_IOC_ABI, &abi) || abi != PMUBENCH_ABI)
		return error_set(
			EPROTO,
			"the module has ABI %u, this program %u: install both from one version",
			abi, PMUBENCH_ABI);
	if (ioctl(device, PMUBENCH_IOC_COUNTERS, counters))
		return error_sys("cannot ask the module for its counters");
	if (!counters->generation)
		return error_set(
			ENODATA,
			"the module does not hold the counters: run 'sudo pmubench-ctl enable'");
	return 0;
}

int module_probe(struct source *source)
{
	struct pmubench_counters counters;
	int device = open_device(), err;

	if (device < 0)
		return device;
	err = ask_counters(device, &counters);
	close(device);
	if (err)
		return err;
	source->kind = SOURCE_MODULE;
	source->hardware_modes = has_perfmon() ? PMUBENCH_MODE_ALL : PMUBENCH_MODE_USER;
	source->counters = counters.spare;
	source->placed_count = counters.event_count;
	memcpy(source->placed, counters.events, sizeof(source->placed));
	return 0;
}

static int request_set(int device, const struct event_list *events, struct pmubench_count *request)
{
	int err;

	request->event_count = 0;
	for (size_t i = 0; i < events->count; i++) {
		if (events->events[i].kind != EVENT_HARDWARE)
			continue;
		if (request->event_count == PMUBENCH_MAX_EVENTS)
			return error_input("at most %d hardware events count at once",
					   PMUBENCH_MAX_EVENTS);
		request->events[request->event_count++] = event_to_module(&events->events[i]);
	}
	request->reason[0] = '\0';
	if (!ioctl(device, PMUBENCH_IOC_COUNT, request))
		return 0;

	err = error_sys("the module cannot count");
	if (err == -ESRCH)
		return error_input("there is no process %d", request->pid);
	if (!request->reason[0])
		return err;
	if (request->culprit < 0)
		return error_set(-err, "the module cannot count: %s", request->reason);
	return error_set(-err, "cannot count '%s': %s", request->events[request->culprit].name,
			 request->reason);
}

/* The threads have other sets already. */
static int request_beside(int device, const struct source *source, const struct event_list *events,
			  struct pmubench_count *request)
{
	struct event_list *moved = malloc(sizeof(*moved));
	int err;

	if (!moved)
		return error_nomem();
	*moved = *events;
	err = events_assign(moved, request->free, source->placed, source->placed_count);
	if (err)
		err = error_set(ENOSPC, "beside the events that are open already, %s",
				error_message());
	else
		err = request_set(device, moved, request);
	free(moved);
	return err;
}

int module_set_open(const struct source *source, const struct event_list *events,
		    enum pmubench_scope scope, unsigned int flags, pid_t pid)
{
	struct pmubench_count request = { .scope = scope, .flags = flags, .pid = pid };
	int device = open_device(), err;

	if (device < 0)
		return device;
	err = request_set(device, events, &request);
	if (err == -EBUSY)
		err = request_beside(device, source, events, &request);
	if (!err)
		return device;
	close(device);
	return err;
}
