# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh
# With ibs=0, frozen=1, hypervisor=1 and width=32 on AMD.

check_match "the hypervisor bit is set" "$(cat /proc/cpuinfo)" '^flags.* hypervisor'
check "Linux finds no IBS" test ! -e /sys/bus/event_source/devices/ibs_op
faults "its registers are gone" 0xc0011033
vm-msr 0 0xc001020b 0
vm-msr 0 0xc001020a 0x4300c0
check_eq "a frozen counter stays at 0" "$(vm-msr 0 0xc001020b)" 0x0
vm-msr 0 0xc001020b 0xffffffffffffffff
check_eq "a narrow counter keeps 32 ones" "$(vm-msr 0 0xc001020b)" 0xffffffff
