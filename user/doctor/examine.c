// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <cpuid.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/error.h"
#include "base/sysfile.h"
#include "doctor/doctor.h"
#include "pmubench.h"

#define LOOP_TRIES 8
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

static int try_perf(struct perf_event_attr attr)
{
	int event = perf_open(&attr, 0, -1, -1);

	return event < 0 ? event : close(event);
}

static void examine_perf(struct symptoms *symptoms)
{
	struct perf_event_attr hardware = doctor_perf_probe;

	hardware.type = PERF_TYPE_HARDWARE;
	hardware.config = PERF_COUNT_HW_INSTRUCTIONS;
	symptoms->perf_busy = try_perf(hardware) == -EBUSY;
	symptoms->perf_denied = perf_is_denial(try_perf(doctor_perf_probe));
	symptoms->has_perf = !sysfile_read_long(PERF_PARANOID_FILE, &symptoms->paranoid);
}

/* Interrupts only ever add, so the least of a few tries is the truest. */
static int count_loop(struct pmubench *set, struct loop_count *loop)
{
	int err = 0;

	loop->instructions = UINT64_MAX;
	for (int i = 0; i < LOOP_TRIES; i++) {
		unsigned long turns = LOOP_INSTRUCTIONS / 2;

		pmubench_start(set);
		asm volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
		err = pmubench_stop(set);
		if (!err)
			loop->instructions = MIN(loop->instructions, set->counts[0]);
	}
	if (loop->instructions == UINT64_MAX)
		return err;
	loop->source = strcmp(set->source, "module") ? "perf_event" : "the module";
	return 0;
}

static void examine_loop(struct symptoms *symptoms)
{
	struct loop_count *loop = &symptoms->loop;
	struct pmubench set;
	int err = pmubench_open(&set, "instructions:u");

	loop->opened = !err;
	if (!err)
		err = count_loop(&set, loop);
	if (err)
		snprintf(loop->why_not, sizeof(loop->why_not), "%s", pmubench_error());
	pmubench_close(&set);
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
