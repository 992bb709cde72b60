# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh
# Events that need more than a free counter reach the registers. $kinds names those to check.

grep -q pmubench /proc/modules || insmod /pmubench.ko
taskset -p -c 0 $$ >/dev/null
lines=262144

start() {
	pmubench-ctl enable "$@" >/dev/null
}

# count EVENT CPU, of the last tally
count() {
	awk -F , -v event="$1" -v cpu="$2" '$(NF - 3) == cpu && $(NF - 2) == event { print $NF }' tally
}

tally() {
	pmubench-ctl read --per-cpu --format csv >tally 2>notes
}

# generic CPU TYPE
generic() {
	watchdog_off
	check_match "CPU $1: generic events have Linux's encodings" "$(vm-generic "$1" "$2" | head -n 1)" \
		'^[1-9][0-9] agree$'
}

kind_generic() {
	generic 0 0
	[ ! -e /sys/devices/cpu_atom ] || generic 2 1
}

kind_pair() {
	start -e cycles,fp_ret_sse_avx_ops.all:u
	check_eq "a pair is an even counter and the merge event" \
		"$(vm-msr 0 0xc0010200) $(vm-msr 0 0xc0010202) $(vm-msr 0 0xc0010204)" \
		"0x41${flops:?}03 0xf004000ff 0x430076"
	check_fails "a fourth pair is refused" 2 'takes an even one and the next' \
		pmubench-ctl enable -e r0103,r0203,r0403,r0803
}

# The model counts nothing on a counter that an event may not use.
kind_constraints() {
	start -e branches:u,branch-misses:u,uops_issued.any:u,r01a4:u,mem_inst_retired.all_loads:u \
		-e TOPDOWN.BAD_SPEC_SLOTS:u
	vm-walk 1 16
	tally
	check_range "an event for the low counters counts" "$(count mem_inst_retired.all_loads:u 1)" \
		$((2 * lines)) $((2 * lines + 500))
	check_range "so does one for counter 0, named last" "$(count TOPDOWN.BAD_SPEC_SLOTS:u 1)" \
		$((lines * 15 * 6 / 4)) $((lines * 15 * 6 / 4 + 9000))
	check_fails "five events for four counters are refused" 2 'it can use 4 of them' \
		pmubench-ctl enable -e r01d1,r02d1,r04d1,r08d1,r10d1
}

kind_extras() {
	start -e 'cpu/event=0xb7,umask=1,offcore_rsp=0x10002,name=writes/u,FRONTEND_RETIRED.L1I_MISS' \
		-e OFFCORE_RESPONSE.DEMAND_DATA_RD.ANY_RESPONSE:u
	vm-walk 1 512
	tally
	check_eq "three extra MSRs are programmed" \
		"$(vm-msr 1 0x1a6) $(vm-msr 1 0x1a7) $(vm-msr 1 0x3f7)" '0x10002 0x10001 0x12'
	check_range "the second offcore event counts through the second MSR" \
		"$(count OFFCORE_RESPONSE.DEMAND_DATA_RD.ANY_RESPONSE:u 1)" $((lines * 95 / 100)) $((lines + 500))
	check_range "and the first through the first" "$(count writes 1)" 0 500
	check_match "status shows them" "$(pmubench-ctl status)" '0x1bb, MSR 0x1a7=0x10001'
	pmubench-ctl disable >/dev/null 2>&1
	check_eq "disable restores them" "$(vm-msr 1 0x1a6) $(vm-msr 1 0x1a7) $(vm-msr 1 0x3f7)" '0x0 0x0 0x0'
}

# CPU 1 is a performance core, and CPU 2 an efficient one.
kind_hybrid() {
	walks=DTLB_LOAD_MISSES.WALK_COMPLETED:u
	start -e "$walks,uops_retired.slots:u,cpu_atom/instructions/u"
	vm-walk 1 8192
	vm-walk 2 8192
	tally
	check_range "one name counts on a performance core" "$(count $walks 1)" 4000 4200
	check_range "and, by another code, on an efficient one" "$(count $walks 2)" 4000 4200
	check_range "an event of the performance cores counts there" "$(count uops_retired.slots:u 1)" \
		$((lines * 35 / 4)) $((lines * 35 / 4 + 2000))
	check_eq "and is n/a on the others" "$(count uops_retired.slots:u 2)" n/a
	check_match "which a note says" "$(cat notes)" 'slots:u. counts only on the performance cores'
	check_eq "a fixed counter can serve one type" "$(count cpu_atom/instructions/u 1)" n/a
	check_range "and counts there" "$(count cpu_atom/instructions/u 2)" \
		$((lines * 35 / 4)) $((lines * 35 / 4 + 2000))
}

perf_counts() {
	perf stat -x , -e instructions:u taskset -c "$1" true 2>&1 | grep -c '^[1-9].*instructions'
}

# From perfmon version 6 perf ignores the reservation, and only the guard keeps it off.
kind_guard() {
	start -e branches:u
	check_match "counter 0 is left to the guard" "$(pmubench-ctl status)" '7 general'
	check_eq "the event is in a register of version 6" "$(vm-msr 2 0x1905)" 0x4100c4
	check_eq "perf counts on neither type of core" "$(perf_counts 1) $(perf_counts 2)" '0 0'
	echo 0 >/sys/devices/system/cpu/cpu3/online
	echo 1 >/sys/devices/system/cpu/cpu3/online
	check_eq "nor on a CPU that has come back" "$(perf_counts 3)" 0
	check_match "and it disturbed nothing" "$(pmubench-ctl status)" '^branches:u .* yes$'
	pmubench-ctl disable >/dev/null 2>&1
	check_range "after disable perf counts again" "$(perf_counts 2)" 1 2
	check_eq "and the watchdog is back" "$(cat /proc/sys/kernel/nmi_watchdog)" 1

	mkfifo running finished
	perf stat -o /dev/null -a -e branches sh -c ': >running; : <finished' &
	: <running
	check_fails "enable refuses while perf counts" 1 'perf' pmubench-ctl enable -e cycles
	: >finished
	wait
}

for kind in ${kinds:?}; do
	"kind_$kind"
done
check_fails "enable refuses a software event" 2 'software event' pmubench-ctl enable -e page-faults
pmubench-ctl disable >/dev/null 2>&1
