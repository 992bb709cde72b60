#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# gpu-bench: answers, colours, statistics and bad input. The fake's SM takes 6 us for 16 bytes.
# shellcheck disable=SC2016 # jq's variables
. tests/gpu/lib.sh

json() {
	bench "$@" --format json >"$tmp/out" 2>"$tmp/err"
}

# With several tiles, rows and blocks, and a size that is no power of two.
for workload in vector-add scalar-product matrix-product bitonic-sort walsh flux copy; do
	check_eq "$workload gives the reference answer in each colouring" "$(
		for colouring in none compute memory control; do
			json '' $workload --size 70K -i 1 -c 1 --colouring $colouring
			echo "$? $(out '"\(.checked) \(.colouring)"') $(report '[.leaks] + .violations')"
		done | xargs
	)" '0 true none [0] 0 true compute [0] 0 true memory [0] 0 true control [0]'
	[ $workload = scalar-product ] ||
		check_fails "and a wrong one is caught" 1 "$workload gave a wrong answer" \
			bench corrupt=1 $workload -c 0
done

for colour in 0 1; do
	json seed=5 vector-add --size 7M -i 1 -k -c $colour
	check_eq "colour $colour keeps to its SMs' side, over many pages" \
		"$? $(report '.sides | [.near > 0, .far]')" '0 [true,0]'
done
json '' vector-add --size 1M -k --colouring control
check_eq "the control is on both sides" "$(report '.sides | .far / (.near + .far) * 10 | round')" 5

json l2=48K VA -i 7 -k
check_eq "by default: the whole card, and four times L2" \
	"$(out '[.workload, .colouring, .sms, .data_bytes, .time_sliced]')" '["vector-add","none",12,196608,false]'
check_eq "the time is the device's" \
	"$(out '.times[1] | [.name, .count, (.mean, .median, .min, .max, .p5, .p95 | . / 1000 | round)]')" \
	'["kernel",7,6144,6144,6144,6144,6144,6144]'
check_eq "-k makes no copies" "$(out '.times[0].mean == .times[1].mean')" true
json 'sms=132 launch_ns=400000' VA -i 100 -k
check_eq "also where the host launches more slowly than the card works" \
	"$(out '.times[1] | [.count, (.min, .max | . / 1000 | round)]')" '[100,140,140]'
json l2=48K VA
check_eq "without it, overall has them" "$(out '[.times[].mean / 1000 | round]')" '[18432,6144]'
on_fake l2=2K build/pmubench-ctl gpu-bench copy -k --format json >"$tmp/out"
check_eq "1,000 iterations by default" "$(out '.times[1].count')" 1000
check_eq "FGPU's lines" "$(bench l2=48K VA -k --format FGPU | tail -n 4 | sed 's/\.[0-9]*//g' | uniq | tr '\n' '|')" \
	"$(printf '%s Stats|STATS: Avg:6144, Median:6144, Min:6144, Max:6144, 5 percentile:6144, 95 percentile:6144, Count:2|' Overall Kernel)"
check_range "the table fits 80 columns" "$(bench '' VA --beside MM | wc -L)" 40 80

for colours in 2 3 4 5 6 7 8; do
	each=$((2 * (66 / colours)))
	json 'sms=132 sm_step=3' VA -k --colouring compute --colours $colours -c $((colours - 1)) --beside flux
	check_eq "$colours colours are equal and disjoint" \
		"$(out '[.colour_sms[] | split(",")] | [length, (map(length) | unique), (add | unique | length)]')" \
		"[$colours,[$each],$((each * colours))]"
done
check_eq "and all run at once" "$(out '.overlap_percent | round')" 100
check_clean "8 colours"
check_fails "colours that share an SM are refused" 1 'colours 0 and 1 ran on the same SMs' \
	bench extra_tpcs=1 VA --colouring compute
check_fails "an old driver" 1 'CUDA 12.5 \(version 555\).*is for CUDA 12.4' bench driver=12040 VA -c 0
check "which still runs without colours" bench driver=12020 VA
check_fails "more colours than groups" 2 'SMs for 6 colours, not 8' bench '' VA --colours 8

export FGPU_COLOR_ENV=1 FGPU_COLOR_MEM_SIZE_ENV=2097152
json '' VA
check_eq "FGPU's variables" "$(out '[.colouring, .colour, .memory_bytes]')" '["memory",1,2097152]'
json '' VA -c 0 -m 1M
unset FGPU_COLOR_ENV FGPU_COLOR_MEM_SIZE_ENV
check_eq "which flags override" "$(out '[.colour, .memory_bytes]')" '[0,1048576]'

json 'others=1 throttle=4' VA
check_eq "another process and throttling are recorded" \
	"$(out '[.time_sliced, .throttle_reasons, .clock_mhz, .least_mhz]')" '[true,"SW_Power_Cap",1980,1980]'
check_match "and said" "$(cat "$tmp/err")" 'note: time-sliced'
check_match "in CSV too" "$(bench others=1 VA --format csv 2>/dev/null)" '^kernel,.*,true'
json nvml=0 VA
check_eq "without NVML they are unknown" "$(out '[.time_sliced, .throttle_reasons, .least_mhz]')" '[null,null,null]'
json serial=1 VA -k --beside MM
check_eq "streams that take turns have no overlap" "$(out '.overlap_percent | round')" 0
check_match "which is said" "$(cat "$tmp/err")" 'ran for only 0%'

on_fake l2=2K timeout --preserve-status 1.5 build/pmubench-ctl gpu-bench VA --forever --beside flux --format json >"$tmp/out"
check_eq "--forever reports when stopped" "$? $(out '.times[1].count | type')" '0 number'
check_clean "--forever"
on_fake l2=2K timeout --preserve-status -s INT 0.5 build/pmubench-ctl gpu-bench VA -i 1e9 --format json >"$tmp/out" 2>/dev/null
check_eq "Ctrl-C keeps what there is" "$? $(out '.times[1].count < 1e9')" '130 true'

ptx=build/examples/gpu/saxpy.ptx cubin=build/examples/gpu/saxpy.cubin
json '' $ptx -c 1 --beside $cubin:workload
check_eq "a user's PTX, beside a cubin" "$? $(out '[.checked, .times[1].count]')" '0 [false,2]'
check_clean "users' kernels"
{ printf '\357\273\277' && sed 's/$/\r/' $ptx; } >"$tmp/a:b.ptx"
check "with a BOM, CRLF and a colon in its name" bench '' "$tmp/a:b.ptx"
check_fails "a kernel that is not there" 2 "has no kernel 'other'" bench '' $ptx:other
sed -E 's/(workload_param_0)\[[0-9]+\]/\1[8]/' $ptx >"$tmp/other.ptx"
check_fails "one with other parameters" 2 'must take one struct' bench '' "$tmp/other.ptx"
head -c 1000 $cubin >"$tmp/cut.cubin"
check_fails "a cut cubin" 2 'cut short' bench '' "$tmp/cut.cubin"
check_fails "source code" 2 'nvcc --ptx' bench '' examples/gpu/saxpy.cu
check_fails "a program for the host" 2 'for the host' bench '' /bin/sh
check_fails "no file" 2 'cannot read no.ptx' bench '' no.ptx
check_fails "the kernel's file as the output" 2 'is an input' bench '' "$tmp/a:b.ptx" -o "$tmp/a:b.ptx"

while IFS='|' read -r options message; do
	# shellcheck disable=SC2086 # several words
	check_fails "gpu-bench $options" 2 "$message" bench memory=1G $options
done <<'END'
|name one workload
vector_ad|did you mean 'vector-add'
VA -c 2|no colour 2 among 2
VA -c x|-c 'x'
VA -i 0|at least 1
VA -m 4K|needs 48 KiB, and has 4 KiB
VA -m 600M -c 0|too much.*twice its size
VA --size 60G|too much
VA --colours 9|not from 2 to 8
VA --colours 3 --colouring memory|memory has 2 colours
VA --colours 2 --beside MM,SP|too few colours
VA --format xml|json or fgpu
VA --device 2|no GPU 2
END
check_fails "a build without nvcc" 1 'no GPU kernels' build/no-kernels/pmubench-ctl gpu-bench VA

done_testing
