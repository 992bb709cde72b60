#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The views beside perf, on the same files. docs/performance.md has the method.
set -eu
PATH=$PWD/build:$PWD/build/workloads:$PATH
program=$PWD/build/pmubench-ctl
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# make_ibs FILE SAMPLES: eight threads use 200 blocks in 200 MiB. A fifth of the samples lie all over
# a real program's code, and the others in 16 KiB of it.
make_ibs() {
	readelf -lW "$program" | awk '$1 == "LOAD" && / E / { print $2, $5 }' | {
		read -r offset size
		code=$((0x55000000 + offset))
		echo "exec pid=1 tid=1 text=bench"
		echo "map at=$code size=$size offset=$offset prot=5 text=$program"
		echo "map at=0x10000000 size=0x10000000 text=//anon"
		for block in $(seq 0 199); do
			echo "malloc at=$((0x10000000 + (block << 20))) size=1048576 ip=$((code + 8192 + block * 512))"
		done
		for cpu in 0 1 2 3 4 5 6 7; do
			op="op tid=$((cpu + 1)) cpu=$cpu ip=$((code + 65536)) ips=16384"
			own="at=$((0x10000000 + cpu * (25 << 20))) size=$((25 << 20))" n=$(($2 / 800))
			echo "$op n=$((n * 45)) $own"
			echo "$op n=$((n * 15)) $own store=1"
			echo "$op n=$((n * 20)) $own source=l2 latency=14 ip=$code ips=$size"
			echo "$op n=$((n * 19)) at=0x10000000 size=$((200 << 20)) source=dram latency=300 walk=1"
			echo "$op n=$n at=0x10000000 size=4096 source=far latency=250 modified=1"
		done
	} | synthesize "$1"
}

# measure COMMAND...: the least seconds of RUNS runs, and the most MB.
measure() {
	for _ in $(seq "${RUNS:-5}"); do
		start=$(date +%s%N)
		command time -f %M -o memory "$@" >/dev/null 2>&1
		echo $(($(date +%s%N) - start)) "$(cat memory)"
	done | awk 'NR == 1 || $1 < time { time = $1 } $2 > size { size = $2 }
		END { printf "%.3f %.0f\n", time / 1e9, size / 1000 }'
}

# beside FILE "PERF'S SECONDS AND MB" VIEW...
beside() {
	file=$1 theirs=$2
	shift 2
	for view; do
		# shellcheck disable=SC2086 # a view may have a word after it
		echo "$(measure pmubench-ctl report $view "$file") $theirs" | awk -v view="$view" \
			'{ printf "  %-12s %6.3f s %4d MB   perf %6.2f s %5d MB   %5.1fx\n", view, $1, $2, $3, $4, $3 / $1 }'
	done
}

race() {
	file=$1
	shift
	echo " beside perf report --sort sym"
	beside "$file" "$(RUNS=3 measure perf report -i "$file" --stdio --sort sym)" functions
	echo " beside perf report --mem-mode"
	beside "$file" "$(RUNS=1 measure perf report -i "$file" --stdio --mem-mode)" "$@"
	echo " beside perf script"
	beside "$file" "$(RUNS=1 measure perf script -i "$file" -F comm,tid,cpu,time,addr,ip,sym,data_src)" samples
}

echo "2 million page faults of 500 processes, recorded by perf"
# shellcheck disable=SC2016 # for the inner shell
if perf record -q -B -N --no-bpf-event -e minor-faults:u -c 1 -d --sample-cpu -m 4096 -o faults -- \
	setarch -R sh -c 'for _ in $(seq 500); do numa-walk 16 1 0; done' >/dev/null; then
	race ./faults pages objects summary
fi
rm -f faults

echo "2 million synthetic IBS samples"
make_ibs ibs 2000000
race ./ibs pages objects sharing summary threads nodes lines mappings "object 1" sources latency tlb advice

echo "20 million of them, beside our own 2 million"
make_ibs long 20000000
for view in functions objects sharing; do
	echo "$(RUNS=2 measure pmubench-ctl report $view ./long) $(measure pmubench-ctl report $view ./ibs)" |
		awk -v view=$view '{ printf "  %-12s %6.3f s %4d MB   %.1f times as long, %d MB before\n", view, $1, $2, $1 / $3, $4 }'
done
