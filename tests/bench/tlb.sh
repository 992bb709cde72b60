#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The tlb command: this CPU beside CPUID, the GPU sweep's work beside tlb-latency's, and --analyze.
# shellcheck disable=SC2016 # awk's fields and jq's variables
set -eu
tool=build/pmubench-ctl
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT

echo "tlb --device cpu: ten runs on this machine, 4 KiB pages"
for _ in $(seq 10); do
	env time -f %e -o "$tmp/time" $tool tlb --device cpu --format json 2>/dev/null
	cat "$tmp/time"
done | jq -rs '
	[range(0; length; 2) as $i | {
		seconds: .[$i + 1],
		stated: .[$i].sweeps[0].cpuid_entries,
		found: [.[$i].levels[] | select(.memory == "4 KiB pages").entries],
	}]
	| "  entries found:  \(map(.found | map(tostring) | join("/")) | join(" "))",
	  "  CPUID states:   \(.[0].stated | map(tostring) | join("/"))",
	  "  within 25%:     \(map(select([.found, .stated] | transpose
		| all(.[0] and .[1] and (.[0] / .[1] - 1 | fabs) <= 0.25))) | length) of 10 (target: 9)",
	  "  slowest run:    \(map(.seconds) | max) s (target: 10)"'

echo "tlb --device gpu: loads and stores, on the fake driver with levels like an A100's"
if [ -e build/fake-gpu/libcuda.so.1 ]; then
	LD_LIBRARY_PATH=build/fake-gpu \
		FAKE_GPU="level=16:2M:10 level=2048:32M:80:8 level=4096:32M:170:8 report=$tmp/report" \
		$tool tlb --device gpu --save "$tmp/points.csv" | sed -n '/^level/,/^$/s/^./  &/p'
	# tlb-latency takes every multiple of the stride. For each it rewrites every word of the range,
	# then makes two laps of at most 16,384 loads. That is too much to simulate, so it is summed.
	awk -F, -v ours="$(jq '.loads + .stores' "$tmp/report")" '
		NR > 1 { if ($6 / $5 > most[$5]) most[$5] = $6 / $5 }
		END {
			for (stride in most)
				for (count = 4; count <= most[stride]; count++) {
					loads += 2 * count < 16384 ? 2 * count : 16384
					stores += count * stride / 8
				}
			printf "  ours, counted:  %.3g\n", ours
			printf "  tlb-latency:    %.3g, %.3g times ours (target: 20)\n", loads + stores,
				(loads + stores) / ours
			printf "  its loads only: %.3g, %.0f times ours\n", loads, loads / ours
		}' "$tmp/points.csv"
else
	echo "  skipped: the fake driver needs nvcc"
fi

echo "tlb --analyze: tlb-latency's default sweep"
awk 'BEGIN {
	print "hostname,device_type,device_codename,device_id,memory_type,memory_location,page_type," \
		"range_bytes,stride_bytes,threads,grid_size,block_size,iotlb_flush,throttle_reasons," \
		"clock_rate_mhz,cycle_counter_overhead_cycles,stride_id,tlb_status,index_bytes,cycles,ns"
	for (stride = 2 ^ 15; stride <= 2 ^ 21; stride *= 64)
		for (count = 2 ^ 22 / stride; count * stride <= 80 * 2 ^ 20; count++) {
			point = "host,GPU,Tesla V100-SXM2-16GB,0,Device,0,Default," count * stride "," \
				stride ",,1,1,true,None,1530,12,"
			for (id = 0; id < 2 * count; id++)
				printf "%s%d,%s,%d,%d,140\n", point, id, (id < count ? "cold" : "warm"),
					id % count * stride, 200 + 30 * rand()
		}
}' >"$tmp/raw.csv"
env time -f "  $(($(wc -l <"$tmp/raw.csv") - 1)) rows:   %e s, %M KiB (target: 3 s, 100 MB)" \
	$tool tlb --analyze "$tmp/raw.csv" -o /dev/null 2>&1
