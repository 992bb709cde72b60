// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/device.h>

#include "placeholder.h"

struct perf_event *placeholder_create(struct perf_event_attr *attr, unsigned int cpu,
				      perf_overflow_handler_t overflow)
{
	struct perf_event *event;

	attr->size = sizeof(*attr);
	attr->pinned = 1;
	attr->exclusive = 1;
	event = perf_event_create_kernel_counter(attr, cpu, NULL, overflow, NULL);
	if (IS_ERR(event) || event->state == PERF_EVENT_STATE_ACTIVE)
		return event;
	perf_event_release_kernel(event);
	return ERR_PTR(-EEXIST);
}

/* Perf exports neither a look-up nor its bus, but any event leads to the bus. */
int placeholder_pmu_type(const char *name)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
	};
	struct perf_event *event;
	struct device *device;
	int type = -ENOENT;

	event = perf_event_create_kernel_counter(&attr, raw_smp_processor_id(), NULL, NULL, NULL);
	if (IS_ERR(event))
		return PTR_ERR(event);
	device = bus_find_device_by_name(event->pmu->dev->bus, NULL, name);
	if (device) {
		const struct pmu *pmu = dev_get_drvdata(device);

		type = pmu->type;
		put_device(device);
	}
	perf_event_release_kernel(event);
	return type;
}
