// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Machines that cannot be had for a test, described by their symptoms. */
#include "doctor/doctor.h"
#include "unit.h"

static struct symptoms healthy(void)
{
	return (struct symptoms){
		.cpu = { "AuthenticAMD", VENDOR_AMD, 0x19, 0x11, 1 },
		.has_pmu = true,
		.has_ibs = true,
		.has_perf = true,
		.paranoid = 2,
		.status = { .abi = PMUBENCH_ABI },
		.loop = { .source = "perf_event",
			  .opened = true,
			  .instructions = LOOP_INSTRUCTIONS + 15 },
	};
}

/* Exactly the @failures checks fail, the last of them being @name, with those words. */
static void expect(const struct symptoms *symptoms, bool usable, int failures, const char *name,
		   const char *detail, const char *fix)
{
	const json_t *last = NULL;
	struct result result = {};
	json_t *row;
	size_t i;

	ck_assert_int_eq(doctor_diagnose(symptoms, &result), usable);
	json_array_foreach(result.tables->rows, i, row) {
		if (json_is_false(json_object_get(row, "ok"))) {
			last = row;
			failures--;
		}
	}
	ck_assert_int_eq(failures, 0);
	if (name) {
		ck_assert_str_eq(json_string_value(json_object_get(last, "name")), name);
		assert_contains(json_string_value(json_object_get(last, "detail")), detail);
		assert_contains(json_string_value(json_object_get(last, "fix")), fix);
	}
	result_free(&result);
}

START_TEST(a_healthy_machine_passes)
{
	struct symptoms s = healthy();

	expect(&s, true, 0, NULL, NULL, NULL);
	s.secure_boot = s.signatures_enforced = true;
	expect(&s, true, 0, NULL, NULL, NULL);
}
END_TEST

START_TEST(a_missing_module_is_told_from_secure_boot)
{
	struct symptoms s = healthy();

	s.module_err = CONTROL_NOT_LOADED;
	s.device_err = -ENOENT;
	expect(&s, false, 1, "module", "not loaded", "modprobe");
	s.secure_boot = s.signatures_enforced = true;
	expect(&s, false, 2, "secure-boot", "Secure Boot", "mokutil --import");
}
END_TEST

START_TEST(permissions_are_told_from_a_mismatch)
{
	struct symptoms s = healthy();

	s.device_err = -EACCES;
	expect(&s, false, 1, "permissions", "group pmubench", "usermod");
	s = healthy();
	s.module_err = CONTROL_OTHER_ABI;
	s.status.abi = 99;
	expect(&s, false, 1, "abi", "ABI 99", "rmmod");
}
END_TEST

START_TEST(missing_ibs_has_three_causes)
{
	struct symptoms s = healthy();

	s.has_ibs = false;
	expect(&s, true, 1, "ibs", "BIOS", "BIOS");
	s.virtual = true;
	expect(&s, true, 1, "ibs", "virtual machine", "bare metal");
	s.cpu.vendor = VENDOR_INTEL;
	expect(&s, true, 0, NULL, NULL, NULL);
	s.has_pmu = false;
	expect(&s, false, 1, "pmu", "virtual machine", "virtual PMU");
}
END_TEST

START_TEST(other_owners_are_named)
{
	struct symptoms s = healthy();

	s.holders = (struct holders){ "perf (pid 42)" };
	expect(&s, true, 1, "owner", "perf (pid 42)", "stop");
	s.perf_busy = true;
	expect(&s, true, 1, "owner", "another kernel module", "unload");
	s.mediated_pmu = true;
	expect(&s, true, 1, "owner", "KVM", "enable_mediated_pmu=0");
}
END_TEST

START_TEST(paranoia_comes_with_its_setting)
{
	struct symptoms s = healthy();

	s.perf_denied = true;
	s.paranoid = 3;
	expect(&s, true, 1, "perf_event_paranoid", "3", "perf_event_paranoid=2");
}
END_TEST

START_TEST(a_wrong_count_fails)
{
	struct symptoms s = healthy();

	s.loop.instructions = 0;
	expect(&s, false, 1, "known-answer", " 0 of 200,000", "do not trust");
	s.loop.instructions = 2 * LOOP_INSTRUCTIONS;
	expect(&s, false, 1, "known-answer", "400,000 of 200,000", "do not trust");
}
END_TEST

void unit_tests(TCase *tests)
{
	tcase_add_test(tests, a_healthy_machine_passes);
	tcase_add_test(tests, a_missing_module_is_told_from_secure_boot);
	tcase_add_test(tests, permissions_are_told_from_a_mismatch);
	tcase_add_test(tests, missing_ibs_has_three_causes);
	tcase_add_test(tests, other_owners_are_named);
	tcase_add_test(tests, paranoia_comes_with_its_setting);
	tcase_add_test(tests, a_wrong_count_fails);
}
