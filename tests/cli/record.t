#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# record and report on this machine, from page faults, with perf as the judge.
. tests/tap.sh
PATH=$PWD/build:$PWD/build/workloads:$PATH
[ -z "$PMUBENCH_REFERENCE_DATA" ] || PMUBENCH_REFERENCE_DATA=$(realpath "$PMUBENCH_REFERENCE_DATA")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit

record() {
	pmubench-ctl record --source faults "$@"
}

# query JQ-FILTER [REPORT-ARGUMENT]...
query() {
	filter=$1
	shift
	pmubench-ctl report threads --format json "$@" 2>/dev/null | jq -r "$filter"
}

# agree NAME FILE: the samples of each thread on each CPU
agree() {
	# shellcheck disable=SC2016 # a variable of jq's
	check_eq "$1" "$(query '.rows[] | .tid as $t | .cpus[] | "\(.samples) \($t) \(.cpu)"' "$2" | sort)" \
		"$(perf script -f -G -i "$2" -F tid,cpu 2>log | tr -d '[]' | sort | uniq -c |
			awk '{ print $1, $2, $3 + 0 }' | sort)"
}

record -o probe true 2>log || skip_all "$(cat log)"

range=$(record -- sh -c 'numa-walk 8 2 0; true' 2>log | cut -d ' ' -f 2)
check_eq "a child's 8 MiB are 2048 first touches" \
	"$(query '"\(.source) \(.lost) \(.samples) \(.rows[].name)"' --virt "$range")" "faults 0 2048 numa-walk"
check_eq "threads are followed" "$(query '[.rows[].name] | sort | join(" ")')" "numa-walk sh walker-0 walker-1"
agree "perf reads the same samples" pmubench.data
check_match "perf finds the function" "$(perf report -i pmubench.data --stdio -s dso,sym)" 'numa-walk .*(main|link_lines)'
check_match "and the build id" "$(perf buildid-list -i pmubench.data)" '^[0-9a-f]{40} .*numa-walk'
check_match "the table says what the samples are" "$(pmubench-ctl report 2>log)" '^First touches'
check_eq "only the owner can read it" "$(stat -c %a pmubench.data)" 600
check_eq "files add up" "$(query .samples pmubench.data probe)" $(($(query .samples) + $(query .samples probe)))

cp pmubench.data saved
check_fails "a recording is not overwritten" 2 'exists.*--force' record touch ran
check_fails "a missing command is named" 2 "cannot run 'no-such-program'" record --force no-such-program
check_fails "a report does not replace it" 2 'would overwrite' pmubench-ctl report -o pmubench.data
check "none of them cost the old one" cmp saved pmubench.data
check_eq "or ran, or left anything" "$(echo ran* pmubench.data*)" "ran* pmubench.data"
chmod 644 pmubench.data
check_fails "a failed command gives 1" 1 'status 7' record --force -- sh -c 'exit 7'
check_eq "and a private recording" "$(query '.rows[].name') $(stat -c %a pmubench.data)" "sh 600"

# shellcheck disable=SC2016 # the commands signal their recorder
{
	check_fails "an interrupt gives 130" 130 interrupted \
		timeout 20 pmubench-ctl record --source faults -o stopped -- sh -c 'kill -INT $PPID; exec sleep 60'
	check_eq "and a whole recording" "$(query '.samples > 0 and .recordings[0].complete' stopped)" true
	record -o killed -- sh -c 'numa-walk 8 1 0.5; kill -KILL $PPID' >log 2>&1
	check_eq "a killed recorder's file opens" "$(query '.samples >= 2048 and (.notes[0] | test("cut short"))' killed)" true
	record -o stalled -- sh -c 'kill -STOP $PPID; numa-walk 512 1 0; kill -CONT $PPID' >log 2>&1
	check_range "a stalled recorder counts its losses" "$(query 'if .lost > 0 then .samples + .lost else 0 end' stalled)" 131072 132072
}
check_fails "a full disk is an error" 1 'cannot write full' \
	sh -c 'ulimit -f 100; exec pmubench-ctl record --source faults -o full numa-walk 8 1 0'
check_range "that leaves what was written" "$(query .samples full)" 500 1000

record --period 16 -o sparse -- numa-walk 8 1 0 >log 2>&1
check_range "--period counts faults" "$(query .samples sparse)" 120 150
check_fails "unlike samples are not added" 2 'not sampled like' pmubench-ctl report sparse probe
check_fails "IBS options need IBS" 2 'count-ops is for IBS' record --count-ops -o new true
check_fails "a bad source is named" 2 "'pebbles'" pmubench-ctl record --source pebbles true
check_fails "a command is needed" 2 'no command' record
check_fails "a mistyped view gets a hint" 2 "did you mean 'threads'" pmubench-ctl report thread
check_fails "a bad range is named" 2 "'0x20-0x10'" pmubench-ctl report --virt 0x20-0x10
check_fails "another kind of file is refused" 2 'not a recording' pmubench-ctl report ./log

perf_record() {
	perf record -q -B -N --no-bpf-event --sample-cpu "$@" -- numa-walk 8 2 0.1
}
perf_record -e minor-faults:u,cpu-clock:u -c 20000 -d --call-graph dwarf,512 -o perf.data >log 2>&1
agree "we read perf's recordings as it does" perf.data
perf_record -e cpu-clock:u -o - 2>log >piped
check_fails "a piped one gets its remedy" 2 'with -o FILE' pmubench-ctl report ./piped
perf_record -e cpu-clock:u -z -o packed >log
check_fails "so does a compressed one" 2 'without -z' pmubench-ctl report ./packed
if [ -n "$PMUBENCH_REFERENCE_DATA" ]; then
	agree "and a PEBS recording of 112 CPUs" "$PMUBENCH_REFERENCE_DATA/perf/quipper-weight_struct.perf.data"
else
	skip "a PEBS recording of 112 CPUs" "PMUBENCH_REFERENCE_DATA is not set"
fi
done_testing
