// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "counters/module_set.h"
#include "counters/perf_open.h"
#include "counters/source.h"

static const char *const names[] = {
	[SOURCE_AUTO] = "auto",
	[SOURCE_MODULE] = "module",
	[SOURCE_PERF] = "perf",
	[SOURCE_RUSAGE] = "rusage",
};

int source_parse(const char *text, enum source_kind *kind)
{
	for (*kind = SOURCE_AUTO; *kind <= SOURCE_PERF; (*kind)++)
		if (!strcasecmp(text, names[*kind]))
			return 0;
	return error_input("unknown source '%s': choose auto, module or perf", text);
}

const char *source_name(enum source_kind kind)
{
	return names[kind];
}

static unsigned int probe_software(void)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY };
	int fd = perf_open(&attr, 0, -1, -1);

	if (fd < 0) {
		attr.exclude_kernel = attr.exclude_hv = true;
		fd = perf_open(&attr, 0, -1, -1);
	}
	if (fd < 0)
		return 0;
	close(fd);
	return attr.exclude_kernel ? PMUBENCH_MODE_USER : PMUBENCH_MODE_ALL;
}

static int no_pmu(void)
{
	if (cpu_is_virtual())
		return error_set(
			ENODEV,
			"this virtual machine has no PMU: turn on its virtual one (KVM: -cpu host), or use software events such as task-clock and page-faults");
	return error_set(ENODEV, "this machine has no PMU that Linux can use");
}

/* Some hypervisors offer counters that never move, so count something. */
static int probe_hardware(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING,
		.exclude_kernel = true,
		.exclude_hv = true,
	};
	struct {
		uint64_t count, running;
	} value;
	int fd = perf_open(&attr, 0, -1, -1);
	bool frozen;

	if (fd == -EBUSY)
		return error_set(
			EBUSY,
			"perf_event is locked out of the counters, as it is while the module holds them");
	if (fd < 0)
		return perf_is_denial(fd) ? fd : no_pmu();
	frozen = read(fd, &value, sizeof(value)) == sizeof(value) && value.running && !value.count;
	close(fd);
	return frozen ? error_set(ENODEV, "this machine's counters do not advance") : 0;
}

/* @obstacle, unless empty, is why a module that may hold the counters cannot be asked. */
static int use_perf(struct source *source, const char *obstacle)
{
	int err;

	source->kind = source->software_modes ? SOURCE_PERF : SOURCE_RUSAGE;
	source->counters = event_perf_counters();
	err = source->counters ? probe_hardware() : no_pmu();
	if (!err)
		source->hardware_modes = source->software_modes;
	else
		snprintf(source->no_hardware, sizeof(source->no_hardware), "%s%s%s",
			 error_message(), *obstacle ? "; " : "", obstacle);
	return err;
}

int source_open(struct source *source, enum source_kind wanted)
{
	char obstacle[192] = "";
	int err;

	*source = (struct source){ .cpu = event_cpu_host(), .software_modes = probe_software() };
	if (!source->software_modes)
		snprintf(source->no_software, sizeof(source->no_software), "%s", error_message());

	if (wanted != SOURCE_PERF) {
		err = module_probe(source);
		if (!err || wanted == SOURCE_MODULE)
			return err;
		if (err != -ENOENT && err != -ENODATA)
			snprintf(obstacle, sizeof(obstacle), "%s", error_message());
	}
	use_perf(source, obstacle);
	if (wanted == SOURCE_PERF && !source->software_modes)
		return error_set(EACCES, "%s", source->no_software);
	return 0;
}

/* getrusage() cannot tell the modes apart. */
static bool rusage_has(const struct event *event)
{
	return event->modes == PMUBENCH_MODE_ALL &&
	       (event->software == PERF_COUNT_SW_CONTEXT_SWITCHES ||
		event->software == PERF_COUNT_SW_PAGE_FAULTS ||
		event->software == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
		event->software == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
}

enum source_kind source_of(const struct source *source, const struct event *event)
{
	if (event->kind == EVENT_HARDWARE)
		return source->kind;
	return event->modes & ~source->software_modes ? SOURCE_RUSAGE : SOURCE_PERF;
}

static int refuse(const struct event *event, const char *reason)
{
	return error_set(EACCES, "cannot count '%s': %s", event->name, reason);
}

static int fit_modes(struct event *event, unsigned int allowed, enum source_kind kind)
{
	if (!(event->modes & ~allowed))
		return 0;
	if (!event->modes_stated && !event_is_kernel_only(event)) {
		event_default_to_user(event);
		return 0;
	}
	return refuse(
		event,
		kind == SOURCE_MODULE ?
			"kernel mode needs root or CAP_PERFMON" :
			"kernel mode needs root, or 'sudo sysctl kernel.perf_event_paranoid=1'");
}

/* perf's clocks run in both modes, whichever is asked for, so the name must claim no less. */
static int admit_clock(const struct source *source, struct event *event)
{
	if (event->modes == PMUBENCH_MODE_KERNEL)
		return error_input("event '%s' would include user mode: leave out the modifier",
				   event->name);
	if (event->modes == PMUBENCH_MODE_USER)
		*strchrnul(event->name, ':') = '\0';
	event->modes = source->software_modes ?: PMUBENCH_MODE_ALL;
	return 0;
}

int source_admit(const struct source *source, struct event *event)
{
	if (event_is_clock(event))
		return admit_clock(source, event);
	if (event->kind == EVENT_HARDWARE) {
		if (!source->hardware_modes)
			return refuse(event, source->no_hardware);
		return fit_modes(event, source->hardware_modes, source->kind);
	}
	if (event_is_kernel_only(event) && !(event->modes & PMUBENCH_MODE_KERNEL))
		return error_input("event '%s' happens only in the kernel, and would read 0",
				   event->name);
	if (!source->software_modes)
		return rusage_has(event) ? 0 : refuse(event, source->no_software);
	if (event_is_kernel_only(event) && rusage_has(event))
		return 0;
	return fit_modes(event, source->software_modes, SOURCE_PERF);
}

const char *source_caveat(const struct source *source, const struct event_list *events)
{
	if (source->kind == SOURCE_RUSAGE)
		return source->no_software;
	for (size_t i = 0; i < events->count; i++) {
		const struct event *event = &events->events[i];
		unsigned int allowed = event->kind == EVENT_HARDWARE ? source->hardware_modes :
								       source->software_modes;

		if (allowed == PMUBENCH_MODE_USER && event->modes == allowed &&
		    !event_is_clock(event))
			return "events marked :u leave out the kernel, which this user may not count";
	}
	return NULL;
}

int source_assign(const struct source *source, struct event_list *events)
{
	return events_assign(events, source->counters, source->placed, source->placed_count);
}
