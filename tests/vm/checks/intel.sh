# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh
# Intel's counter registers.

watchdog_off
faults "there is no fifth counter" 0x18a
faults "there is no fourth fixed counter" 0x30c
faults "there are no AMD registers" 0xc0010200
faults "there is no IBS" 0xc0011033
faults "a reserved bit of a select faults" 0x186 $((1 << 34))
faults "a reserved bit of the fixed control faults" 0x38d 0x1000
faults "a reserved bit of the global control faults" 0x38f 0x1f
faults "a reserved bit of an offcore register faults" 0x1a6 0x1000
faults "the global status is read-only" 0x38e 0
faults "a full-width write beyond the width faults" 0x4c1 $((1 << 48))
vm-msr 0 0x1a7 0x10001
check_eq "an offcore register keeps its value" "$(vm-msr 0 0x1a7)" 0x10001
vm-msr 0 0x4c1 0x1234f0000000
check_eq "a full-width write keeps the upper half" "$(vm-msr 0 0xc1)" 0x1234f0000000
vm-msr 0 0xc1 0x1234f0000000
check_eq "a plain write extends the sign" "$(vm-msr 0 0xc1)" 0xfffff0000000

vm-msr 0 0x38f 0
vm-msr 0 0x309 0xffffffffffff
vm-msr 0 0x38d 2
check_eq "the global control stops a counter" "$(vm-msr 0 0x309)" 0xffffffffffff
vm-msr 0 0x38f 0x70000000f
rdpmc_faults "rdpmc faults without CR4.PCE" 0x40000000
check_eq "a wrap sets the global status" "$(bits 0x38e 34 32)" 1
echo 2 >/sys/bus/event_source/devices/cpu/rdpmc
check_eq "rdpmc reads a fixed counter exactly" "$(taskset -c 0 vm-rdpmc 0x40000000)" 2
rdpmc_faults "rdpmc of a missing counter faults" 4
rdpmc_faults "rdpmc of a missing fixed counter faults" 0x40000003
vm-msr 0 0x38d 0
vm-msr 0 0x390 $((1 << 32))
