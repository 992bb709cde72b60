# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh
# Each group in $groups against vm-walk on each CPU in $cpus, worked out from the model's costs.
# $slots has each such CPU's slots in a cycle. With two nodes, those CPUs are on node 1.

grep -q pmubench /proc/modules || insmod /pmubench.ko
taskset -p -c 0 $$ >/dev/null
last_node=$(sed 's/.*-//' /sys/devices/system/node/online)

# measure GROUPS KIB [NODE]: by default, the CPU's own.
measure() {
	measured=$1 kib=$2
	pmubench-ctl enable -g "$measured" --cpus "$cpu" >/dev/null
	numactl --membind "${3:-$last_node}" vm-walk "$cpu" "$kib"
	pmubench-ctl read >totals 2>/dev/null
}

# expect METRIC EXPRESSION [MARGIN]: by default, within 1% of the value.
expect() {
	verdict=$(awk -v margin="$3" "\$1 == \"$1:u\" { want = $2; off = \$2 - want
		print ((off < 0 ? -off : off) <= (margin ? margin : want / 100) ? \"right\" : \$2 \", not \" want) }" totals)
	check_eq "CPU $cpu, $kib KiB: $1" "$verdict" right
}

# A page of 64 lines that all miss: its instructions, 16 mispredicts, the loads and a TLB walk.
instructions=560
stalls='(64 * 200 + 30)'
cycles="($instructions + 16 * 15 + $stalls)"
dram=8192

group_ipc_and_branch() {
	measure ipc:u,branch:u 1
	expect ipc '35 / (35 + 15)'
	expect branch_miss_rate '100 / 8'
	expect branch_mpki '1000 / 35'
}

# Each size outgrows one more cache. Its first round misses them all.
group_cache() {
	measure cache:u 64
	expect l1_miss_rate 50
	expect l2_miss_rate 0 2
	measure cache:u 512
	expect l2_miss_rate 100 5
	expect l3_miss_rate 0 5
	measure cache:u $dram
	expect l3_miss_rate 100
	expect l3_mpki "1000 * 64 / $instructions"
}

group_llc() {
	measure cache:u $dram
	expect llc_mpki "1000 * 64 / $instructions" 20
	expect llc_miss_rate 100 15
	measure cache:u 512
	expect llc_miss_rate 0 5
}

group_tlb() {
	measure tlb:u $dram
	expect dtlb_mpki "1000 / $instructions" 0.04
	measure tlb:u 512
	expect dtlb_mpki 0 0.08
}

group_numa() {
	measure numa:u $dram 0
	expect remote_dram_rate 100
	expect dram_mpki "1000 * 64 / $instructions" 3
	measure numa:u $dram
	expect remote_dram_rate 0 1
}

group_topdown() {
	measure topdown:u 1
	expect retiring "100 * 35 / (50 * $width)"
	expect frontend_bound "100 * 35 * ($width - 1) / (50 * $width)"
	expect bad_speculation '100 * 15 / 50'
	measure topdown:u $dram
	expect backend_bound "100 * $stalls / $cycles" 1.5
}

# shellcheck disable=SC2086 # one word for each CPU
set -- ${slots:?}
for cpu in ${cpus:?}; do
	width=$1
	shift
	for group in ${groups:?}; do
		"group_$group"
	done
done
pmubench-ctl disable >/dev/null
