# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh disable=SC2154 # library-lib.sh sets the variables
# Groups in named regions, on a Skylake. The region is a loop of two instructions.

region_groups() {
	pmubench-ctl regions --format csv -o regions -g ipc:u,branch:u -- lib-named tail loop
	check_eq "$source: a region has its groups' metrics" \
		"$(cell request ipc:u ratio) $(cell request branch_miss_rate:u ratio)" '1 0'
	check_eq "$source: and its events' ratios" "$(cell request branches:u ratio)" 50
	pmubench-ctl regions -g cache -- lib-named exact >table
	check_eq "$source: vendors' names and their ratios fit 80 columns" \
		"$(grep -c '^l1_miss_rate ' table) $(grep -c '.\{81\}' table)" '6 0'
	check "$source: the least stack will do" regions "$four" lib-named churn 2
}

through_both region_groups
check "the module has the counters for topdown" pmubench-ctl regions -g topdown -o table -- lib-named exact
pmubench-ctl disable >/dev/null
echo 1 >/proc/sys/kernel/nmi_watchdog
check_fails "perf_event lacks one, and says who has it" 2 'nmi_watchdog=0' \
	pmubench-ctl regions -g topdown -- lib-named exact
