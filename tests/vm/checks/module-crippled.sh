# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh
# Machines that cannot do the job say why. $cause is which kind this is.

case ${cause:?} in
nopmu)
	check_match "status says what is missing" "$(ctl status)" 'Counters +none: .*no PMU'
	check_fails "enable says so" 1 'virtual machine has no PMU' ctl enable -e cycles
	check_fails "of IBS too" 1 'virtual machine has no IBS' ctl enable --ibs op
	check_match "doctor tells a VM without a PMU" "$(ctl doctor)" 'pmu +no +this virtual machine'
	rmmod pmubench
	check_match "also without the module" "$(ctl doctor | tr -d '\n')" \
		'module +no +not loaded.*pmu +no +this virtual machine'
	echo integrity >/sys/kernel/security/lockdown
	check_match "doctor tells that modules must be signed" "$(ctl doctor)" 'secure-boot +no'
	;;
frozen)
	watchdog=$(cat /proc/sys/kernel/nmi_watchdog)
	check_fails "counters that never advance are refused" 1 'do not count' ctl enable -e cycles
	check_eq "the watchdog is as before" "$(cat /proc/sys/kernel/nmi_watchdog)" "$watchdog"
	check_match "doctor's loop comes out wrong" "$(ctl doctor)" 'known-answer +no'
	check_match "doctor tells IBS off in the BIOS" "$(ctl doctor)" 'ibs +no .*BIOS'
	check_fails "so does enable" 1 BIOS ctl enable --ibs op
	;;
esac
