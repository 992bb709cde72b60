// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <cpuid.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/sysfile.h"
#include "doctor/doctor.h"

#define SECURE_BOOT_FILE "/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"

const struct perf_event_attr doctor_perf_probe = {
	.type = PERF_TYPE_SOFTWARE,
	.config = PERF_COUNT_SW_PAGE_FAULTS_MIN,
	.exclude_kernel = 1,
	.exclude_hv = 1,
};

static bool file_says(const char *path, const char *word)
{
	char text[128];

	return !sysfile_read(path, text, sizeof(text)) && strstr(text, word);
}

static void examine_signing(struct symptoms *symptoms)
{
	/* Four bytes of attributes, then the value. */
	char variable[8] = "";

	sysfile_read(SECURE_BOOT_FILE, variable, sizeof(variable));
	symptoms->secure_boot = variable[4] == 1;
	symptoms->signatures_enforced =
		file_says("/sys/module/module/parameters/sig_enforce", "Y") ||
		file_says("/sys/kernel/security/lockdown", "[integrity]") ||
		file_says("/sys/kernel/security/lockdown", "[confidentiality]");
}

static void examine_hardware(struct symptoms *symptoms)
{
	unsigned int eax, ebx, ecx, edx;

	symptoms->cpu = cpu_model_host();
	symptoms->virtual = cpu_is_virtual();
	__cpuid(0x80000001, eax, ebx, ecx, edx);
	symptoms->has_ibs = ecx & BIT(10);

	/* Without the module to ask, perf's driver is the witness. */
	if (symptoms->module_err)
		symptoms->has_pmu = !access("/sys/bus/event_source/devices/cpu", F_OK) ||
				    !access("/sys/bus/event_source/devices/cpu_core", F_OK);
	else
		symptoms->has_pmu = symptoms->status.counters;
}

static void examine_module(struct symptoms *symptoms)
{
	int device = open(PMUBENCH_DEVICE, O_RDWR | O_CLOEXEC);

	symptoms->device_err = device < 0 ? -errno : 0;
	if (device >= 0)
		close(device);
	symptoms->module_err = control_status(&symptoms->status);
	if (symptoms->module_err)
		snprintf(symptoms->module_message, sizeof(symptoms->module_message), "%s",
			 error_message());
}

static void examine_owners(struct symptoms *symptoms)
{
	long watchdog;

	symptoms->mediated_pmu = holders_mediated_pmu();
	symptoms->holders = holders_find();
	symptoms->watchdog_on = !setting_read(SETTING_WATCHDOG, &watchdog) && watchdog;
	for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
		symptoms->changed[setting] = setting_is_changed(setting);
}

static void examine_perf(struct symptoms *symptoms)
{
	struct perf_event_attr attr = doctor_perf_probe;
	int event = perf_open(&attr, 0, -1, -1);

	if (event >= 0)
		close(event);
	symptoms->perf_denied = perf_is_denial(event);
	symptoms->has_perf = !sysfile_read_long(PERF_PARANOID_FILE, &symptoms->paranoid);
}

static void examine_loop(struct symptoms *symptoms)
{
	struct loop_count *loop = &symptoms->loop;
	bool by_module = symptoms->status.config.hold_counters;
	int err;

	if (!symptoms->has_pmu)
		err = error_set(ENODEV, "there are no counters");
	else if (by_module)
		err = loop_count_by_rdpmc(&loop->instructions);
	else
		err = loop_count_by_perf(&loop->instructions);

	symptoms->perf_busy = err == -EBUSY;
	if (!err)
		loop->source = by_module ? "the module" : "perf_event";
	else if (!by_module && perf_is_denial(err))
		snprintf(loop->why_not, sizeof(loop->why_not), "perf_event is denied");
	else
		snprintf(loop->why_not, sizeof(loop->why_not), "%s", error_message());
}

void doctor_examine(struct symptoms *symptoms)
{
	memset(symptoms, 0, sizeof(*symptoms));
	examine_module(symptoms);
	examine_signing(symptoms);
	examine_hardware(symptoms);
	examine_owners(symptoms);
	examine_perf(symptoms);
	examine_loop(symptoms);
}
