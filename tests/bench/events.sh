#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What resolving an event adds to a process's start-up, beside libpfm4.
set -eu

# The median microseconds of 201 new processes.
median() {
	for _ in $(seq 201); do build/workloads/resolve-event "$@"; done | sort -n | sed -n 101p
}

echo "The first event that a process resolves, in microseconds (target: 1000)"
while read -r cpu event; do
	printf '  %-22s %-42s %5s\n' "$cpu" "$event" "$(median "$cpu" "$event")"
done <<-END
	GenuineIntel-6-55-4 UOPS_ISSUED.ANY
	GenuineIntel-6-55-7 UOPS_RETIRED.TOTAL_CYCLES
	GenuineIntel-6-97-2 DTLB_LOAD_MISSES.WALK_COMPLETED
	GenuineIntel-6-97-2 MEM_LOAD_RETIRED.L1_MISS
	AuthenticAMD-25-11-1 ls_dmnd_fills_from_sys.dram_io_far
	GenuineIntel-6-55-7 r01c2
END
echo "The first of these through libpfm4, which has to be loaded and set up"
printf '  %-65s %5s\n' skx::UOPS_ISSUED:ANY "$(median GenuineIntel-6-55-4 skx::UOPS_ISSUED:ANY)"
