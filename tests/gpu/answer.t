#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The adaptive sweep, on the fake driver.
. tests/gpu/lib.sh

three='level=16:2M:10:0:6 level=60:32M:60:0:2 level=200:32M:170:0:1'
small='level=16:2M:20'

fake "$three" --sharing --format json --save "$tmp/points.csv" --plot "$tmp/plot.svg" >"$tmp/out"
check_clean "three levels"
check_eq "the card is the default, and its levels are found" "$(levels "$tmp/out")" \
	'16x2097152 60x33554432 200x33554432'
check_eq "miss costs" "$(jq -c '[.levels[].miss_cycles / 5 | round * 5]' "$tmp/out")" '[10,60,170]'
check_eq "ns are at the clock after its ramp" \
	"$(jq -c '[.sweeps[0].clock_mhz, (.levels[2].miss_ns | round)]' "$tmp/out")" '[1980,86]'
check_eq "the SM and throttling are recorded" "$(jq -c '[.sm, .throttling]' "$tmp/out")" '[0,"none"]'
check_eq "sharing finds the planted groups" \
	"$(jq -r '[.sharing[] | "\(.level):\(.sms)"] | join(" ")' "$tmp/out")" \
	'1:0-1 1:2-3 1:4-5 1:6-7 1:8-9 1:10-11 2:0-1,4-5,8-9 2:2-3,6-7,10-11 3:0-11'
check_eq "saved points give the same levels" \
	"$(build/pmubench-ctl tlb --analyze "$tmp/points.csv" --format json | jq -c .levels)" \
	"$(jq -c .levels "$tmp/out")"
check_match "the plot marks the levels" "$(cat "$tmp/plot.svg")" '>level 3: 6.25 GiB<'

fake 'level=32:2M:20:8 sms=4 sm_step=3' -y 1024 --sm 6 --sharing --format json >"$tmp/out"
check_eq "SMs that share nothing, and are not numbered in a row" \
	"$(jq -c '[.sm, .sharing[].sms]' "$tmp/out")" '[6,"0","3","6","9"]'
check_fails "an SM that is not there" 2 'no SM 5: it has 0,3,6,9' fake 'sms=4 sm_step=3' --sm 5

fake 'level=4000:32M:100:125 memory=2G' --format json >"$tmp/out"
check_range "aliasing reaches far past a 2 GiB card" "$(jq '.levels[0].entries' "$tmp/out")" 3960 4040
fake 'level=4000:32M:100:125 memory=2G vmm=0' >"$tmp/out" 2>"$tmp/err"
check_match "without it, no step is found" "$(cat "$tmp/out")" 'no step found'
check_match "and the reach has a lower bound" "$(cat "$tmp/out")" 'reach is at least 1\.5[0-9]* GiB'
check_match "and a note says why" "$(cat "$tmp/err")" 'cannot alias'
check_eq "a smaller address space will do" "$(fake "$small addresses=8G" --format json | levels -)" 16x2097152
check_clean "a smaller address space"

# An A100's levels, as published.
large='level=16:2M:10 level=2048:32M:100:8 level=4096:32M:200:8'
fake "$large" --format json >"$tmp/out"
check_eq "a level with only twice the entries of the one before" \
	"$(out '[.time_sliced, (.levels[].entries / 16 | round * 16)]')" '[false,16,2048,4096]'
# The second level's ramp runs from 64 to 72 GiB, and the sweep to 7/8 of the memory.
for memory in 77G 80G; do
	fake "$large memory=$memory" --no-alias --format json >"$tmp/out"
	check_eq "a ramp that the end of $memory cuts short is listed, and is no level" \
		"$(out '[(.levels | length), (.other_steps[] | (.range_bytes / 1073741824 | round), .reason)]')" \
		'[1,64,"still rising at an end of the sweep"]'
done
check_match "a rise in the last point alone limits the reach that is promised" \
	"$(fake "$large memory=75G" --no-alias)" 'reach is at least 64 GiB'

fake "$large others=1" --sharing --format json >"$tmp/out" 2>"$tmp/err"
check_eq "another process's turns make no step and no group" \
	"$(out '[.time_sliced, .levels[0].entries, .other_steps, .sharing // []]')" '[true,16,[],[]]'
check_match "and are named" "$(cat "$tmp/err")" 'another process uses the GPU: [0-9]+ of [0-9]+ walks'

for cache in 256K 1M; do
	fake "cache=$cache noise=8" --no-alias --format json >"$tmp/out"
	check_eq "a cache of $cache is seen, and is no level" \
		"$(jq -c '[.levels, (.other_steps | length > 0)]' "$tmp/out")" '[[],true]'
done

fake "$small throttle=0x24" -y 256 >"$tmp/out" 2>&1
check_match "throttling is named" "$(cat "$tmp/out")" 'Throttling +SW_Power_Cap\|SW_Thermal_Slowdown'
check_match "and warned of" "$(cat "$tmp/out")" 'note: the card was throttled'
check_eq "without NVML it is n/a" \
	"$(fake "$small nvml=0" -y 256 --format json 2>/dev/null | jq -c '[.throttling, .levels[0].entries]')" '[null,16]'
check_match "another card" "$(fake devices=2 --device gpu:1 -y 64)" '^Fake GPU B'
check_eq "a launch that misses the SM is repeated" \
	"$(fake "$small starve=2" -y 256 --format json | levels -)" 16x2097152
check_fails "but not for ever" 1 'SM 0 was given no work' fake starve=3 -y 256
check_range "the answer fits 80 columns" "$(fake "$three sms=132" | LC_ALL=C.UTF-8 wc -L)" 60 80

# type, the memory that the kernel reads, its node
while read -r type memory node; do
	fake "$small hmm=1" -m "$type" -y 128 --format json >"$tmp/out" 2>"$tmp/err"
	if grep -qE 'placement is not available|ulimit -l' "$tmp/err"; then
		skip "$type memory" "$(cat "$tmp/err")"
		continue
	fi
	check_eq "$type memory" "$(levels "$tmp/out") $(report '"\(.memory) \(.bound_node)"')" \
		"16x2097152 $memory $node"
	check_clean "$type memory"
done <<END
device aliased -1
system pageable -1
numa pageable 0
numa-pinned registered 0
pinned pinned -1
unified managed -1
END
check_eq "host memory can have 4 KiB entries" \
	"$(fake level=40:4K:200 -m pinned -y 64 --format json | levels -)" 40x4096
check_fails "pageable memory needs HMM" 1 'ATS or HMM' fake '' -m system -y 8
check_fails "managed memory is capped" 2 'at most 512 MiB' fake memory=1G -m unified -y 900
check_fails "so is host memory" 2 'too much' fake '' -m pinned -y 32TiB
check_fails "a node that is not there" 2 'no NUMA node 999|not available' fake '' -m numa-pinned -l 999 -y 8
for pages in small transparent-huge; do
	if fake "$small" -m numa-pinned --page-type $pages -y 128 --format json >"$tmp/out" 2>"$tmp/err" ||
		! grep -qE 'not available|turned off|cannot ask' "$tmp/err"; then
		check_eq "$pages pages" "$(levels "$tmp/out")" 16x2097152
	else
		skip "$pages pages" "$(cat "$tmp/err")"
	fi
done
check_fails "a page size that x86 lacks" 1 'cannot map .* Huge16MB pages' \
	fake '' -m numa-pinned --page-type huge16mb -y 8

done_testing
