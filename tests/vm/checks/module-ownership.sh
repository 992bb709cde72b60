# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh
# Sharing the counters with perf, the watchdog and other writers. $select is counter 0's select
# and $count its count; $others are the remaining registers.

registers() {
	for cpu in 0 1; do
		for msr in ${select:?} ${count:?} ${others:?}; do
			vm-msr $cpu "$msr"
		done
	done | xargs
}

perf_counts() {
	[ "$(counts instructions:u vm-loop mix 100000)" -ge 800000 ]
}

check_eq "the machine starts as distributions ship it" "$(settings)" "watchdog 1 rdpmc 1"
turn_on -e cycles,instructions,branches --rdpmc all
check_eq "enable pauses the watchdog and opens rdpmc" "$(settings)" "watchdog 0 rdpmc 2"
check_fails "perf is locked out" 255 'busy' perf stat -e instructions true
check_fails "the module cannot be unloaded" 1 . rmmod pmubench
# As sysctl --system might. The watchdog cannot start, and the setting does not show it.
echo 1 >/proc/sys/kernel/nmi_watchdog
turn_off
check_eq "disable restores both settings" "$(settings)" "watchdog 1 rdpmc 1"
before=$(registers)
check "the watchdog is counting again" test "$(registers)" != "$before"
check "perf stat works again" perf_counts
check "disable may be repeated" ctl disable

perf stat -o /dev/null -e instructions sleep 100 2>/dev/null &
holder=$!
await has_perf_event $holder
check_fails "enable refuses beside perf stat, and names it" 1 "holds the counters.*perf \(pid $holder\)" \
	ctl enable -e cycles --rdpmc all
check_eq "it has changed no setting" "$(settings)" "watchdog 1 rdpmc 1"
check_match "and nothing is enabled" "$(ctl status)" '^Enabled +no'
check_match "doctor names the holder" "$(ctl doctor --format csv | grep ^owner)" "false.*perf \(pid $holder\)"
killall sleep
wait $holder

# As a killed enable leaves it.
ln -s 1 /run/pmubench/nmi_watchdog
watchdog_off
ctl doctor >report
check_eq "doctor fails on leftovers" $? 1
check_match "and says which" "$(cat report)" 'leftovers +no .*NMI watchdog'
turn_off
check_eq "disable clears them up" "$(settings)" "watchdog 1 rdpmc 1"

# The watchdog would keep changing its registers.
watchdog_off
turn_on && turn_off
vm-msr 1 "$select" 0x1234
vm-msr 1 "$count" 0x12345678
before=$(registers)
turn_on -e cycles,instructions,branches,branch-misses,cache-misses
check "enable changes the registers" test "$(registers)" != "$before"
turn_on -e r00c0:u --cpus 0
turn_off
check_eq "disable restores every register" "$(registers)" "$before"

vm-msr 1 "$select" 0x4300c0
check_fails "a counter that was left running is named" 1 'running: counter 0 of CPU 1' ctl enable -e cycles
check_eq "and left alone" $(($(vm-msr 1 "$select"))) $((0x4300c0))
vm-msr 1 "$select" 0

turn_on -e branches,instructions
right=$(vm-msr 1 "$select")
vm-msr 1 "$select" 0x430076
check_eq "status notices another writer" "$(ctl status --format csv 2>note | cell branches intact)" false
check_match "and says where" "$(cat note)" "'branches' on CPU 1.*0x430076"
vm-msr 1 "$select" "$right"
check_eq "the count stays n/a once the select is put back" "$(total_of branches)" n/a
check_range "the other event is still good" "$(total_of instructions)" 1 $((1 << 40))
turn_on -e branches
check_range "a new enable starts afresh" "$(total_of branches)" 1 $((1 << 40))
turn_on -e branches
vm-msr 0 "$count" 0
check_eq "a counter that was zeroed before its first fold is n/a too" "$(total_of branches)" n/a
turn_off
echo 1 >/proc/sys/kernel/nmi_watchdog
