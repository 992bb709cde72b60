#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What stat adds to an empty static program, beside perf stat and hyperfine.
# shellcheck disable=SC2016 # jq's variables
set -eu
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
echo 'int main(void) { return 0; }' | ${CC:-cc} -O2 -static -x c -o "$tmp/empty" -
events=task-clock,page-faults,context-switches,cpu-migrations
ours="build/pmubench-ctl stat -e $events"

# race REPEATS RUNS: the median times of the three tools. They take turns, since the machine drifts.
race() {
	for _ in 1 2 3 4 5; do
		hyperfine -N --style none -r "$1" --export-json "$tmp/times" "$ours -n $2 $tmp/empty" \
			"perf stat -e $events -r $2 $tmp/empty" "hyperfine -N -r $2 $tmp/empty" 2>/dev/null
		cat "$tmp/times"
	done | jq -s 'map([.results[].median]) | transpose | map(sort[2])'
}

round='def r: . * 100 | round / 100;'
echo "stat: 1,000 runs"
race 1 1000 | jq -r "$round"'
	"  ours:          \(.[0] | r) s",
	"  perf stat:     \(.[1] | r) s, \(.[1] / .[0] | r) times ours (target: 2)",
	"  hyperfine -N:  \(.[2] | r) s; ours is \(.[0] / .[2] | r) times that (target: 1.15)"'
echo "stat: one run"
race 10 1 | jq -r "$round"'
	"  ours:          \(.[0] * 1000 | r) ms",
	"  perf stat:     \(.[1] * 1000 | r) ms, \(.[1] / .[0] | r) times ours (target: 3)"'
echo "stat: many runs, every value saved as JSON (target: linear, 50 MB)"
for runs in 10000 100000; do
	# shellcheck disable=SC2086 # a command and its options
	env time -o "$tmp/time" -f "  $runs runs: %e s, %M KiB" \
		$ours -n $runs --format json -o /dev/null "$tmp/empty" 2>/dev/null
	cat "$tmp/time"
done
