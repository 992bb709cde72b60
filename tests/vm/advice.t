#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Programs with planted faults, on two nodes: each gets its remedy, and its fixed version none.
. tests/tap.sh
. tests/judge.sh
root=$PWD
PATH=$root/build:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# With --icount the CPUs take turns by the program's clock, however busy this machine is.
tests/vm/run --nodes 2 --icount --add tests/vm/cases/advice.sh --out "$work" -- advice.sh 2>"$work/log"
status=$?
[ $status -ne 77 ] || skip_all "the emulated machine is unavailable"
cd "$work" || exit
tap_result $status "the machine ran" "$(cat log)"
mkdir -p usr/bin
ln -s "$root/build/workloads/planted" "$root/build/libpmubench-allocs.so" usr/bin
ln -s /lib /lib64 .
ln -s /usr/lib usr

# query JQ-FILTER COMMAND...
query() {
	filter=$1
	shift
	pmubench-ctl "$@" --symfs . --format json 2>/dev/null | jq -r "$filter"
}

# judge FAULT REMEDY TOTAL: the fix must lower that total of diff's by half or more.
judge() {
	line=planted.c:$(grep -n "/\* $1 \*/" "$root/tests/workloads/planted.c" | cut -d : -f 1)
	check_eq "$1: the top finding is $2, at the allocation" \
		"$(query '.rows[0] | "\(.remedy) \(.line | sub(".*/"; ""))"' report advice "$1")" "$2 $line"
	check_eq "$1: fixed, it gets none" "$(query '"\(.samples > 0) \(.rows)"' report advice "$1.fixed")" "true []"
	[ -z "$3" ] || check_eq "$1: diff shows the gain in '$3'" \
		"$(query ".totals[] | select(.name == \"$3\") | .significant and .change_percent < -50" diff "$1" "$1.fixed")" true
}

judge serial-init first-touch Remote
judge moved-thread pin Remote
judge shared-table replicate Remote
judge false-sharing pad Contended
judge small-pages huge-pages "TLB walks"
# Interleaving evens out the load on the nodes, which the model does not charge for.
judge hot-node interleave

check_eq "diff charges the gain to the site" \
	"$(query '.rows[0] | "\(.name | sub(" .*"; "")) \(.significant and .change_percent < -25 and .remote_percent < 5)"' \
		diff moved-thread moved-thread.fixed)" "moved_thread true"
check_eq "the moved thread's remote samples are told from misplaced ones" \
	"$(query '.rows[0] | .thread_moved > 100 and .placed_badly == 0' report objects moved-thread)" true
check_eq "the counters' line is shared falsely, at two offsets" \
	"$(query '.cache_lines[0] | "\(.sharing) \([.touches[].offset] | unique)"' report sharing false-sharing)" "false [0,8]"
sizes='.page_sizes | max_by(.samples).name'
check_eq "page sizes are seen" \
	"$(query "$sizes" report tlb small-pages), $(query "$sizes" report tlb small-pages.fixed)" "4 KiB, 2 MiB"

check_eq "fetches of a tight loop hit the L1 cache and TLB" \
	"$(query '.rows | max_by(.samples).name' report sources fetch --function count), $(query \
		'[.rows, .page_sizes | max_by(.samples).name] | join(" ")' report tlb fetch --function count)" \
	"l1, L1 hit 4 KiB"

agree_with_perf "perf's recording" perf --symfs . --kallsyms kallsyms
agree_on_sources "perf's recording" perf
agree_with_perf "our recording" shared-table --symfs .
agree_on_sources "our recording" shared-table
done_testing
