// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/units.h"
#include "doctor/doctor.h"

#define INSTALL "'sudo dkms install .' in the source tree"
#define DISTRUST "do not trust these counters; in a guest, use bare metal instead"

enum verdict {
	PASSED,
	FAILED,
	SKIPPED
};

struct finding {
	enum verdict verdict;
	char detail[256];
	char fix[256];
};

PRINTF(3, 4)
static struct finding find(enum verdict verdict, const char *fix, const char *fmt, ...)
{
	struct finding finding = { .verdict = verdict };
	va_list args;

	va_start(args, fmt);
	vsnprintf(finding.detail, sizeof(finding.detail), fmt, args);
	va_end(args);
	snprintf(finding.fix, sizeof(finding.fix), "%s", fix);
	return finding;
}

#define passed(...) find(PASSED, "", __VA_ARGS__)
#define skipped(...) find(SKIPPED, "", __VA_ARGS__)
#define failed(fix, ...) find(FAILED, fix, __VA_ARGS__)

static bool is_loaded(const struct symptoms *s)
{
	return !s->module_err || s->module_err == CONTROL_OTHER_ABI;
}

static struct finding check_module(const struct symptoms *s)
{
	if (is_loaded(s))
		return passed("loaded");
	if (s->module_err == CONTROL_NOT_LOADED)
		return failed("run 'sudo modprobe pmubench'; if it is not found, first " INSTALL,
			      "not loaded");
	return failed("allow this process to use netlink sockets", "%s", s->module_message);
}

static struct finding check_secure_boot(const struct symptoms *s)
{
	if (!s->signatures_enforced)
		return passed("the kernel accepts unsigned modules");
	if (is_loaded(s))
		return passed("the kernel accepted the module's signature");
	if (s->secure_boot)
		return failed(
			"enrol DKMS's key with 'sudo mokutil --import /var/lib/dkms/mok.pub', and reboot",
			"Secure Boot is on: a module needs an enrolled key");
	return failed(
		"sign the module with a key that the kernel trusts, or boot without lockdown and module.sig_enforce",
		"the kernel loads signed modules only");
}

static struct finding check_abi(const struct symptoms *s)
{
	if (!is_loaded(s))
		return skipped("needs the module");
	if (s->module_err)
		return failed(
			"install both from one version, then run 'sudo pmubench-ctl disable; sudo rmmod pmubench; sudo modprobe pmubench'",
			"the module has ABI %u, this tool %u", s->status.abi, PMUBENCH_ABI);
	return passed("module and tool both have ABI %u", PMUBENCH_ABI);
}

static struct finding check_permissions(const struct symptoms *s)
{
	if (!is_loaded(s))
		return skipped("needs the module");
	if (!s->device_err)
		return passed(PMUBENCH_DEVICE " can be opened");
	if (s->device_err == -EACCES)
		return failed(
			"use sudo, or run 'sudo usermod -aG pmubench $USER' and log in again; docs/install.md sets the group up",
			PMUBENCH_DEVICE " is for root and group pmubench");
	return failed("in a container, pass the device in: --device " PMUBENCH_DEVICE,
		      PMUBENCH_DEVICE ": %s", strerror(-s->device_err));
}

static struct finding check_pmu(const struct symptoms *s)
{
	if (s->has_pmu)
		return passed("%s has counters", cpu_model_id(&s->cpu).text);
	if (s->virtual)
		return failed(
			"turn on the guest's virtual PMU (KVM: -cpu host), or use bare metal; 'record' works without, from page faults",
			"this virtual machine has no PMU");
	return failed("use an Intel processor or an AMD Zen", "%s has no supported counters",
		      cpu_model_id(&s->cpu).text);
}

static struct finding check_ibs(const struct symptoms *s)
{
	if (s->cpu.vendor != VENDOR_AMD)
		return skipped("only AMD's processors have IBS");
	if (!s->has_ibs && s->virtual)
		return failed("use bare metal; here 'record' samples page faults instead",
			      "this virtual machine has no IBS");
	if (!s->has_ibs)
		return failed(
			"turn it on in the BIOS set-up, often under AMD CBS, CPU Common Options; some BIOSes lack the switch",
			"IBS is turned off in the BIOS");
	if (*s->status.no_ibs)
		return failed("look for 'IBS' in dmesg; a BIOS update may help", "%s",
			      s->status.no_ibs);
	return passed("op and fetch sampling are available");
}

static struct finding check_owner(const struct symptoms *s)
{
	if (!s->has_pmu)
		return skipped("there are no counters");
	if (s->mediated_pmu)
		return failed("load kvm_intel or kvm_amd with enable_mediated_pmu=0",
			      "KVM hands the counters to its guests");
	if (s->status.config.hold_counters)
		return passed("pmubench holds the counters");
	if (s->perf_busy)
		return failed("unload the other profiler's driver: see lsmod",
			      "another kernel module holds the counters");
	if (*s->holders.text)
		return failed("if enable says that the counters are held, stop those processes",
			      "may be held by %s", s->holders.text);
	if (s->watchdog_on)
		return passed("the NMI watchdog has one; enable pauses it");
	return passed("no process in sight uses the counters");
}

static struct finding check_leftovers(const struct symptoms *s)
{
	if (s->module_err == CONTROL_OTHER_ABI)
		return skipped("needs a matching module");
	for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
		if (s->changed[setting] && !s->status.config.hold_counters)
			return failed("run 'sudo pmubench-ctl disable'",
				      "an unfinished enable left %s changed",
				      setting_name(setting));
	return passed("none");
}

static struct finding check_registers(const struct symptoms *s)
{
	const struct event_list *list = &s->status.config.events;

	for (size_t i = 0; i < list->count; i++)
		if (s->status.states[i].disturbed)
			return failed(
				"stop whatever writes counter MSRs (pcm, likwid, wrmsr), and enable again",
				"something else wrote those of '%s' on CPU %u",
				list->events[i].name, s->status.states[i].disturbed_cpu);
	return list->count ? passed("as enable set them") : skipped("no event is enabled");
}

static struct finding check_paranoid(const struct symptoms *s)
{
	struct perf_denial denial;

	if (!s->has_perf)
		return skipped("this kernel has no perf_event");
	if (!s->perf_denied)
		return passed("%ld: you may record your own commands", s->paranoid);
	denial = perf_explain_denial(&doctor_perf_probe, 0, s->paranoid);
	return failed(denial.fix, "%s", denial.cause);
}

static struct finding check_loop(const struct symptoms *s)
{
	uint64_t count = s->loop.instructions;
	/* Real counters are a little inexact. */
	bool right =
		count >= LOOP_INSTRUCTIONS * 99 / 100 && count <= LOOP_INSTRUCTIONS * 101 / 100;

	if (!s->has_pmu)
		return skipped("there are no counters");
	/* With no right missing and no one in the way, it is the counters that are at fault. */
	if (!s->loop.opened && !s->perf_denied && !s->perf_busy && !s->status.config.hold_counters)
		return failed(DISTRUST, "%s", s->loop.why_not);
	if (!s->loop.source)
		return skipped("%s", s->loop.why_not);
	return find(right ? PASSED : FAILED, DISTRUST, "%s counted %s of %s instructions",
		    s->loop.source, units_count(count).text, units_count(LOOP_INSTRUCTIONS).text);
}

/* Those that are not needed limit what can be done, but the module can count without them. */
static const struct {
	const char *name;
	struct finding (*run)(const struct symptoms *symptoms);
	bool needed;
} checks[] = {
	{ "module", check_module, true },
	{ "secure-boot", check_secure_boot, true },
	{ "abi", check_abi, true },
	{ "permissions", check_permissions, true },
	{ "pmu", check_pmu, true },
	{ "ibs", check_ibs, false },
	{ "owner", check_owner, false },
	{ "leftovers", check_leftovers, true },
	{ "registers", check_registers, true },
	{ "perf_event_paranoid", check_paranoid, false },
	{ "known-answer", check_loop, true },
};

static const struct column columns[] = {
	{ "name", "check", UNIT_NONE }, { "ok", "ok", UNIT_NONE },
	{ "needed", NULL, UNIT_NONE },	{ "detail", "detail", UNIT_NONE },
	{ "fix", NULL, UNIT_NONE },
};

static const struct column fix_columns[] = {
	{ "name", "check", UNIT_NONE },
	{ "fix", "fix", UNIT_NONE },
};

bool doctor_diagnose(const struct symptoms *symptoms, struct result *result)
{
	struct table *table = result_table(result, "checks", NULL);
	struct table *fixes = result_table(result, NULL, NULL);
	bool healthy = true;

	table_columns(table, columns, ARRAY_SIZE(columns));
	table_columns(fixes, fix_columns, ARRAY_SIZE(fix_columns));
	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		struct finding finding = checks[i].run(symptoms);
		bool bad = finding.verdict == FAILED;
		json_t *row =
			json_pack("{ss so sb so so}", "name", checks[i].name, "ok",
				  finding.verdict == SKIPPED ? json_null() : json_boolean(!bad),
				  "needed", checks[i].needed, "detail", value_text(finding.detail),
				  "fix", value_text(bad ? finding.fix : NULL));

		if (bad)
			table_row(fixes, json_incref(row));
		table_row(table, row);
		if (finding.verdict != SKIPPED)
			table_tone(table, "ok", bad ? TONE_BAD : TONE_GOOD);
		healthy &= !(bad && checks[i].needed);
	}
	return healthy;
}
