# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh
# AMD's counter registers. $version is 2 with PerfMonV2.

watchdog_off
faults "there is no seventh counter" 0xc001020c
faults "there are no Intel registers" 0x186
faults "a reserved bit of a select faults" 0xc0010200 $((1 << 21))
accepts "a counter takes all ones" 0xc0010203 0xffffffffffffffff
check_eq "and keeps 48 of them" "$(vm-msr 0 0xc0010203)" 0xffffffffffff
check_eq "the legacy address reaches the same counter" "$(vm-msr 0 0xc0010005)" 0xffffffffffff

if [ "${version:?}" = 2 ]; then
	faults "the global control has six bits" 0xc0000301 0x7f
	faults "the global status is read-only" 0xc0000300 0
	vm-msr 0 0xc0000301 0
	vm-msr 0 0xc0010202 0x4300c0
	check_eq "the global control stops a counter" "$(vm-msr 0 0xc0010203)" 0xffffffffffff
	vm-msr 0 0xc0000301 0x3f
	check_eq "a wrap sets the global status" "$(bits 0xc0000300 5 0)" 2
	vm-msr 0 0xc0000302 2
else
	faults "there is no global control" 0xc0000301
fi

vm-msr 0 0xc0010202 0x4100c0
rdpmc_faults "rdpmc faults without CR4.PCE" 1
echo 2 >/sys/bus/event_source/devices/cpu/rdpmc
check_eq "rdpmc is exact to the instruction" "$(taskset -c 0 vm-rdpmc 1)" 2
rdpmc_faults "rdpmc of a missing counter faults" 6
vm-msr 0 0xc0010202 0
