#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The raw sweep, on the fake driver.
# shellcheck disable=SC2016 # awk's fields
. tests/gpu/lib.sh

card='level=16:2M:40 noise=0'

# rows AWK-PROGRAM
rows() {
	tail -n +2 "$tmp/raw.csv" | awk -F, "$1"
}

fake "$card" --device gpu --raw -x 4 -y 80 -s 2048,1024,4096 >"$tmp/raw.csv" 2>"$tmp/err"
check_clean "a raw sweep"
check_eq "tlb-latency's header" "$(head -n 1 "$tmp/raw.csv")" \
	hostname,device_type,device_codename,device_id,memory_type,memory_location,page_type,range_bytes,stride_bytes,threads,grid_size,block_size,iotlb_flush,throttle_reasons,clock_rate_mhz,cycle_counter_overhead_cycles,stride_id,tlb_status,index_bytes,cycles,ns
check_eq "its spellings" "$(sed -n 2p "$tmp/raw.csv" | cut -d, -f1-19)" \
	"$(uname -n),GPU,Fake GPU A,0,Device,0,Default,4194304,2097152,,1,1,true,None,1980,8,0,cold,0"
check_match "the SM is named" "$(cat "$tmp/err")" 'from SM 0, at 1980 MHz'
check_eq "strides in the order given, and every multiple of each" \
	"$(rows '!$17 { print $9 }' | uniq -c | xargs)" '39 2097152 77 1048576 20 4194304'
check_eq "two laps, with the right offset in every row" \
	"$(rows '$8 == 6291456 && $9 == 2097152 { print $17, $18, $19 }' | xargs)" \
	'0 cold 0 1 cold 2097152 2 cold 4194304 3 warm 0 4 warm 2097152 5 warm 4194304'
check_eq "ns follow from cycles" "$(rows '$21 != int(1000 * $20 / $15)' | wc -l)" 0
check_eq "a cold load costs the TLB miss, and no cache miss" \
	"$(rows '$8 == 16777216 && $9 == 2097152 { sum[$18] += $20 } END { print (sum["cold"] - sum["warm"]) / 8 }')" 40
check_eq "--analyze finds the level in it" \
	"$(build/pmubench-ctl tlb --analyze "$tmp/raw.csv" --format json | levels -)" 16x2097152

fake "$card" --raw -x 80 -y 80 -s 4 --laps 3 --csv "$tmp/raw.csv" 2>/dev/null
check_eq "a walk longer than shared memory is not cut short" \
	"$(rows '$20 > 200 { print $18 }' | uniq -c | xargs)" '20480 cold 40960 warm'
check_clean "a long walk"

fake throttle=5 --raw -i 0 -m PINNED -l 1 --page-type huge2mb -x 2MiB -y 0.00390625GiB -s 2M \
	--iotlb-flush FALSE -o "$tmp/raw.csv" 2>/dev/null
check_eq "any letter case, units, and the request repeated" \
	"$(tail -n 1 "$tmp/raw.csv" | cut -d, -f5-14)" \
	'Pinned,1,Huge2MB,4194304,2097152,,1,1,false,GPU_Idle|SW_Power_Cap|None'
fake nvml=0 --raw -y 4 -s 2048 >"$tmp/raw.csv" 2>/dev/null
check_eq "without NVML, the measured clock" "$(tail -n 1 "$tmp/raw.csv" | cut -d, -f14-15)" ,1980

# type, --iotlb-flush, flushes in three points
while read -r type flush want; do
	FAKE_GPU="hmm=1 report=$tmp/report" LD_LIBRARY_PATH=$fake_dir LD_PRELOAD=libcuda.so.1 \
		build/pmubench-ctl tlb --raw -m "$type" -y 8 -s 2048 --iotlb-flush "$flush" >/dev/null 2>&1
	check_eq "$type memory, flush $flush" "$? $(report '[.flushes, .leaks] + .violations')" "0 [$want,0]"
done <<END
device true 0
system true 3
pinned true 3
pinned false 0
unified true 3
END

echo kept >"$tmp/raw.csv"
check_fails "a stride of 0" 2 "--strides '0'" fake '' --raw -s 0
check_fails "a stride that splits a word" 2 'multiple of 8 bytes' fake '' --raw -s 12B
check_fails "an empty sweep" 2 'no multiple of the stride' fake '' --raw -x 9 -y 8 -o "$tmp/raw.csv"
check_fails "too many loads" 2 'widen the stride' fake '' --raw -y 1TiB -s 4
check_fails "more than the card has" 2 'too much' fake memory=1G --raw -y 2048 -s 2048 -o "$tmp/raw.csv"
check_eq "a refused sweep leaves the file alone" "$(cat "$tmp/raw.csv")" kept
check_fails "a full disk" 1 'cannot write /dev/full' fake '' --raw -y 8 -o /dev/full

# The sweep waits on the pipe, so the signal comes while it runs.
mkfifo "$tmp/pipe"
FAKE_GPU="report=$tmp/report" LD_LIBRARY_PATH=$fake_dir build/pmubench-ctl tlb --raw >"$tmp/pipe" 2>/dev/null &
{
	read -r _
	kill -INT $!
	echo header
	cat
} <"$tmp/pipe" >"$tmp/raw.csv"
wait $!
check_eq "Ctrl-C gives status 130" $? 130
check_eq "and keeps whole points" "$(rows 'END { print NF, ($17 + 1 == 2 * $8 / $9), (NR < 100000) }')" '21 1 1'
check_clean "Ctrl-C"

done_testing
