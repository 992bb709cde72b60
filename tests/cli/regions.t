#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# `regions`, with what needs no PMU.
. tests/tap.sh
root=$PWD
PATH=$root/build:$root/build/library:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit

# run [OPTION...] -- COMMAND...: sets $status, and leaves the files json and errors.
run() {
	pmubench-ctl regions -e page-faults --format json "$@" >"$work/json" 2>errors
	status=$?
}

# of REGION JQ-FILTER
of() {
	jq -c --arg name "$1" ".regions[] | select(.name == \$name) | $2" json
}

run -- lib-named tail faults
check_eq "a region has calls, a total and quantiles" \
	"$status $(of request '[.calls, (.events[0] | .p50, .p99, .max)]')" '0 [2000,0,0,50]'
check_range "the total is that of the planted faults" "$(of request '.events[0].total')" 500 502
check_eq "which stand out in the slowest 1%" \
	"$(of request '[.tail_calls, (.events[0] | .stands_out, .tail_mean > 20)]')" '[20,true,true]'
run -- lib-named tail sleep
check_eq "sleeps are found as switches, and blame no event" \
	"$(of request '[.tail_switched_out >= 9, .events[0].stands_out, .time_ns.max > 2e6]')" \
	'[true,false,true]'
run --metric 'double=2*page-faults' -- lib-named tail faults
check_eq "a metric is worked out from the totals" \
	"$(of request '.metrics[0].value == 2 * .events[0].total')" true
check_eq "the tables fit 80 columns" \
	"$(pmubench-ctl regions -e page-faults -- lib-named tail faults 2>/dev/null | grep -c '.\{81\}')" 0
check_match "long names have their ratios apart" \
	"$(pmubench-ctl regions --metric 'per_fault=1/PERF_COUNT_SW_PAGE_FAULTS' -- lib-named tail faults 2>&1)" \
	'^name +ratio$'
run -e task-clock:u -- lib-named threads 1
check_eq "a clock runs in both modes, and is not called :u" "$(of 20 '.events[1].name')" '"task-clock"'
check_fails "nor can it count the kernel alone" 2 'would include user mode' \
	pmubench-ctl regions -e task-clock:k -- true

run --per-thread -- lib-named threads 10000
check_eq "each thread has its own calls" \
	"$(of 20 '[.calls, ([.threads[].calls] | unique), ([.threads[].tid] | unique | length)]')" \
	'[80000,[10000],8]'
run --per-thread -- lib-named churn 1500
check_eq "threads past the limit are added up, not lost" \
	"$(of 20 '[.calls, (.threads | length), .threads[-1].name]')" '[1500,1024,"477 other threads"]'
run -- lib-named forks
check_eq "children count their own calls" "$(of 20 .calls)" 25
check_eq "a region that spans a fork is the parent's" \
	"$(of whole '[.calls, .unbalanced_ends, .unended]')" '[1,0,0]'
run -- lib-named lineage
check_range "a child keeps no descriptor of its ancestors" "$(head -n 1 errors)" 0 1
run -- sh -c 'lib-named threads 1 && exec lib-named threads 2'
check_eq "programs under a shell add up" "$(of 20 .calls)" 24

for signal in 9 11; do
	run -- lib-named crash $signal
	check_eq "signal $signal loses nothing" "$status $(of 20 .calls) $(of doomed .unended)" '1 100 1'
done
check_match "the open region is named" "$(cat errors)" "1 begin of 'doomed' had no end"
check_eq "and has no counts" "$(of doomed '.events[0].total')" null

run -- lib-named unbalanced
check_match "an unbalanced end is reported by name" "$(cat errors)" "1 end of 'stray \"<.*%s>' had no begin"
check_eq "as harmless text" "$(grep -c "$(printf '\033')" errors)" 0
check_eq "a forgotten end spoils no other region" \
	"$(of outer .calls) $(of forgotten .unended) $(of leak .unended) $(of 20 .calls)" '1 1 2000 2000'

run -- lib-named unseen
check_match "the program's output keeps out of JSON, and its state is untouched" "$(cat errors)" '^1 1 1.5$'
check_eq "__func__ names a region" "$(of unseen .calls)" 1
check_eq "without the tool nothing happens" "$(lib-named unseen 2>&1)" '1 1 1.5'
echo precious >file
check_eq "a stale variable names no file to write to" \
	"$(PMUBENCH_REGIONS=$PWD/file lib-named unseen) $(cat file)" '1 1 1.5 precious'

run -- lib-named locked
if grep -q 'status 77' errors; then
	skip "mlockall() brings in only the memory that is used" "this user may not lock so much"
else
	check_range "mlockall() brings in only the memory that is used" "$(head -n 1 errors)" 1 32
fi

{
	echo '#include <pmubench.h>'
	echo 'int main(void) {'
	seq 1025 | sed 's/.*/PMUBENCH_BEGIN("r&"); PMUBENCH_END("r&");/'
	echo '}'
} | cc -I"$root/include" -x c - -x none "$root/build/libpmubench.a" -lm -o many
run -- ./many
check_eq "a name past the limit is an error, and the others are kept" \
	"$status $(jq '.regions | length' json) $(grep -c "'r1025' is past the limit" errors)" '1 1024 1'

run -- true
check_eq "a program without regions gives none" "$status $(jq -c .regions json)" '0 []'
check_match "and a hint" "$(cat errors)" 'needs PMUBENCH_BEGIN'
check_fails "a missing command" 2 "cannot run 'no-such'" pmubench-ctl regions -- no-such
check_fails "no command" 2 'no command' pmubench-ctl regions
check_fails "a mistyped event" 2 'page-faults' pmubench-ctl regions -e page-fualts -- touch ran
check_fails "a wrong source" 2 'module or perf' pmubench-ctl regions --source x -- touch ran
check_fails "an output that cannot be written" 1 'no/where' pmubench-ctl regions -o no/where -- touch ran
check "none of which ran the command" test ! -e ran

: >running
pmubench-ctl regions --format json -o json -- lib-named repeat >running 2>errors &
until [ -s running ] || ! kill -0 $!; do sleep 0.01; done
kill -TERM $!
wait $!
check_eq "an interruption keeps what was gathered" "$? $(of 20 '.calls >= 1000')" '130 true'
done_testing
