#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What recording and reporting cost, beside perf. docs/performance.md has the method.
set -eu
root=$PWD
PATH=$root/build:$root/build/workloads:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# race TITLE OURS PERF'S
race() {
	hyperfine -N --style none --warmup 2 --runs 10 --export-json times "$2" "$3" 2>/dev/null
	jq -r '[.results[].median * 1000] | @tsv' times | awk -v title="$1" \
		'{ printf "%s: %.1f ms, perf %.1f ms (%.1fx)\n", title, $1, $2, $2 / $1 }'
}

# The command reads its parent's high-water mark as it ends.
peak() {
	pmubench-ctl record --source faults -f -o long -- sh -c \
		"for _ in \$(seq $1); do numa-walk 256 1 0 >/dev/null; done; grep VmHWM /proc/\$PPID/status" \
		2>/dev/null | awk '{ printf "%.1f MiB", $2 / 1024 }'
	echo " for $(pmubench-ctl report --format json long 2>/dev/null | jq .samples) samples"
}

echo "On this machine, from page faults"
race "  record -- true" 'pmubench-ctl record --source faults -f -o ours -- true' \
	'perf record --no-bpf-event -B -N -e minor-faults -c 1 -d -o theirs -- true'
echo "  recorder's peak memory: $(peak 2); $(peak 30)"
race "  report threads on the longer one" 'pmubench-ctl report threads long' \
	'perf report -i long --stdio --sort pid,cpu'

# A run at a short period less one at a long period leaves what the extra samples cost.
cat >measure <<'END'
insmod /pmubench.ko
echo 0 >/proc/sys/kernel/nmi_watchdog
echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
ours() { period=$1; shift; pmubench-ctl record -o data --count-ops --period $period "$@"; }
theirs() {
	period=$1; shift
	perf record --no-bpf-event -B -N -a -d --phys-data -W -e ibs_op/cnt_ctl=1/ -c $period -o data -- "$@"
}
run() {
	name=$1 recorder=$2; shift 2
	$recorder 640000 true >/dev/null 2>&1 # warms the kernel's caches
	rm data
	for period in 640000 16000; do
		before=$(vm-total instructions msr-reads msr-writes op-samples)
		$recorder $period "$@" >/dev/null 2>&1
		after=$(vm-total instructions msr-reads msr-writes op-samples)
		echo $name $before $after $(pmubench-ctl report ./data 2>/dev/null | sed -n 's/,//g; s/^Samples \+\([0-9]\+\)$/\1/p')
		rm data
	done
}
run dropped ours load-loop 0 100
run kept ours --all-ops --kernel load-loop 400
run perf theirs load-loop 400
END
status=0
"$root/tests/vm/run" --cpu zen4 --kernel 6.12 --cpus 1 --icount --add measure -- 'sh /usr/bin/measure' \
	>totals || status=$?
[ $status -ne 77 ] || exit 0
[ $status -eq 0 ]
echo "In the emulated machine (Zen 4, Linux 6.12), for each IBS sample"
# Samples that fall on our recorder are dropped, and are charged at the cost of a dropped one.
awk '{
	for (i = 1; i <= 4; i++) used[i] = $(i + 5) - $(i + 1) - (NR % 2 ? 0 : used[i])
	kept = $10 - (NR % 2 ? 0 : kept)
	if (NR % 2) next
	samples = $1 == "dropped" ? used[4] : kept
	for (i = 1; i <= 3; i++)
		each[$1, i] = (used[i] - (used[4] - samples) * each["dropped", i]) / samples
	printf "  %-8s %5.0f instructions, %.2f MSR reads, %.2f MSR writes\n", $1, each[$1, 1],
		each[$1, 2], each[$1, 3]
} END { printf "  a kept sample costs %.2f of what it does under perf\n", each["kept", 1] / each["perf", 1] }' totals
