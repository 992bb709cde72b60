#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What the library costs with four events, beside PAPI and perf. docs/performance.md has the method.
set -eu
events=instructions:u,cycles:u,branches:u,branch-misses:u
papi_events=perf::INSTRUCTIONS,perf::CYCLES,perf::BRANCHES,perf::BRANCH-MISSES

# row TITLE COMMAND...
row() {
	title=$1
	shift
	printf '  %-52s %s\n' "$title" "$("$@" 2>/dev/null || echo n/a)"
}

ours() {
	row "pmubench_read, $1" lib-costs read $events
	row "pmubench_start + _stop, $1" lib-costs start-stop $events
	row "PMUBENCH_BEGIN + _END, $1" pmubench-ctl regions -o /dev/null -e $events -- lib-costs named
}

peers() {
	row "perf's mapped page, inlined" lib-costs perf-page $events
	row "read(2) of a perf group" lib-costs perf-read $events
	row "PAPI_read" papi-costs papi-read $papi_events
	row "PAPI_hl_region_begin + _end" papi-costs papi-region $papi_events
	row "PMUBENCH_BEGIN + _END, nobody measuring" lib-costs named
}

# switch COMMAND: what being counted adds to $bare.
switch() {
	lib-costs partner "$1" | awk -v bare="$bare" \
		'{ split(bare, b); printf "+%d instructions, +%d MSR writes\n", $1 - b[1], $2 - b[2] }'
}

in_guest() {
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	echo 0 >/proc/sys/kernel/nmi_watchdog
	echo -1 >/proc/sys/kernel/sched_rt_runtime_us
	# First, while neither perf nor the module has a hook in the scheduler.
	bare=$(lib-costs partner 'lib-costs switch')
	peers
	ours perf_event
	row "off the CPU and back, under perf stat" switch "perf stat -o /dev/null -e $events lib-costs switch"
	insmod /pmubench.ko
	pmubench-ctl enable >/dev/null 2>&1
	ours module
	sleep 3 # until perf's hook has gone
	row "off the CPU and back, with a set of the module's" switch "lib-costs switch $events"
}

if [ "${1-}" = --in-guest ]; then
	in_guest
	exit
fi

PATH=$PWD/build:$PWD/build/library:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
make -s build/library/papi-costs
for cpu in zen3 skylake; do
	echo "Instructions in the emulated machine, $cpu"
	tests/vm/run --cpu $cpu --cpus 1 --icount --add "$0" --add build/library/papi-costs -- \
		'regions.sh --in-guest' || [ $? = 77 ]
done

echo "Cycles of the time-stamp counter, on this machine"
if source=$(build/examples/count $events 2>&1); then
	cd "$work"
	export COSTS_IN_TICKS=1
	peers
	ours "$(echo "$source" | sed -n 's/^source: \([a-z]*\).*/\1/p')"
else
	echo "  skipped: $source"
fi
