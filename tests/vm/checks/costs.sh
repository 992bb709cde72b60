# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh
# The cycle, cache and branch model, through AMD's events. 16 MiB are 262,144 lines in 4,096 pages.

read -r cycles mispredicts <<-END
	$(growth cycles:u,branch-misses:u mix 100000 900000)
END
check_range "an instruction that hits the cache takes a cycle" "$cycles" 6300000 6500000
check_range "a loop's branches are predicted" "$mispredicts" -200 200

read -r cycles misses walks <<-END
	$(growth cycles:u,cache-misses:u,dTLB-load-misses:u scan 1 2)
END
check_range "a scan misses on every line" "$misses" 261000 263000
check_range "a scan walks for every page" "$walks" 4000 4200
check_range "a miss to DRAM stalls for 200 cycles" $((cycles / 262144)) 200 210
