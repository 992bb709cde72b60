# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh
# Linux's driver counts known loops exactly. $loads and $stores are the vendor's raw events.

check_match "Linux finds the PMU" "$(dmesg)" "Performance Events: ${driver:?}"
check_eq "the watchdog is on" "$(cat /proc/sys/kernel/nmi_watchdog)" 1
check_eq "perf_event_paranoid is Debian's" "$(cat /proc/sys/kernel/perf_event_paranoid)" 3

known=instructions:u,branches:u,${loads:?}:u,${stores:?}:u
check_eq "instructions, branches, loads and stores are exact" \
	"$(growth "$known" mix 100000 200000)" "800000 300000 400000 300000"
check_eq "an instruction that faults and restarts counts once" \
	"$(growth "instructions:u,$stores:u,page-faults" fault 1000 2000)" "4000 1000 1000"
check_eq "a string repeat is one instruction, with a store for each element" \
	"$(growth "instructions:u,$stores:u" repeat 100000 300000)" "0 200000"
check_eq "a branch to itself counts each time" "$(growth instructions:u recurse 1000 2000)" 4000

read -r user kernel both <<-END
	$(counts '{instructions:u,instructions:k,instructions}' vm-loop fault 100)
END
check_range "page faults count in kernel mode" "$kernel" 50000 50000000
check_range "the two modes add up" $((both - user - kernel)) -2000 2000

record instructions:u 100000 ip vm-loop mix 1000000
check_range "a counter that overflows interrupts" "$(wc -l <samples)" 80 90
