#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# tlb without a card: options, the CPU, and files. What the host's TLB is like is for make bench.
# shellcheck disable=SC2016 # awk's fields and sed's addresses
. tests/tap.sh

tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT

tlb() {
	build/pmubench-ctl tlb "$@"
}

check_match "--help has an example" "$(tlb --help)" '^ +pmubench-ctl tlb --analyze'
check_fails "an unknown device" 2 "'tpu' is not cpu, gpu" tlb --device tpu
check_fails "an unknown memory type" 2 "'hbm' is none of Device, System" tlb -m hbm
check_fails "a GPU's option on the CPU" 2 'sharing does not go with --device cpu' tlb --device cpu --sharing
check_fails "a raw option without --raw" 2 'strides needs --raw' tlb -s 64
check_fails "a plot of the raw sweep" 2 'plot does not go with --raw' tlb --raw --plot "$tmp/x.svg"
check_fails "a file without --analyze" 2 'use --analyze' tlb points.csv
check_fails "a bad path fails before the sweep" 1 'cannot write' tlb --device cpu --save "$tmp/no/such"
check_fails "a build without nvcc" 1 'no GPU kernels: install nvcc' \
	build/no-kernels/pmubench-ctl tlb --device gpu
if [ -e build/fake-gpu/libcuda.so.1 ] && ! /sbin/ldconfig -p | grep -q 'libcuda\.so\.1'; then
	check_fails "no driver" 1 'no NVIDIA driver' env -u LD_LIBRARY_PATH build/pmubench-ctl tlb --device gpu
else
	skip "no driver" "needs a build with kernels, on a machine without the driver"
fi

tlb --device cpu --format json --save "$tmp/cpu.csv" >"$tmp/cpu.json" 2>/dev/null
check_eq "the CPU is measured" "$? $(jq -r '.sweeps[0] | "\(.memory) \(.points > 100)"' "$tmp/cpu.json")" \
	'0 4 KiB pages true'
check "huge pages are measured, or a note says why not" \
	jq -e '.sweeps[1].memory == "2 MiB pages" or any(.notes[]; test("huge pages were not"))' "$tmp/cpu.json"
check_eq "its saved points give the same levels" \
	"$(tlb --analyze "$tmp/cpu.csv" --format json | jq -c '[.levels[].reach_bytes]')" \
	"$(jq -c '[.levels[].reach_bytes]' "$tmp/cpu.json")"

# A level of 16 entries of 2 MiB that costs 20 cycles, in each of the two layouts.
awk -v grid="$tmp/grid.csv" -v rows="$tmp/rows.csv" 'function cycles(range, stride) {
	return 300 + (range > 16 * (stride > 2 ? stride : 2) ? (stride < 2 ? 10 : 20) : 0)
}
BEGIN {
	print "#Model <A&B>: cuda 9.0\n#,1024,2048,4096," >grid
	print "hostname,device_codename,range_bytes,stride_bytes,clock_rate_mhz,tlb_status,cycles,ns" >rows
	for (range = 4; range <= 100; range++) {
		printf "%d,", range >grid
		for (stride = 1; stride <= 4; stride *= 2) {
			printf "%s,", (range % stride ? "" : cycles(range, stride) + 0.25) >grid
			for (load = 0; load < 4 && range % stride == 0; load++)
				printf "host,Model,%d,%d,2000,%s,%d,0\n", range * 2 ^ 20, stride * 2 ^ 20,
					(load < 2 ? "cold" : "warm"), (load < 2 ? 900 : cycles(range, stride)) >rows
		}
		print "" >grid
	}
}'
level='[16,2097152,20]'

answer() {
	tlb --analyze - --format json | jq -c '[.levels[] | .entries, .entry_bytes, .miss_cycles]'
}

for layout in grid rows; do
	while IFS=: read -r name script; do
		check_eq "$layout: $name" "$(sed "$script" "$tmp/$layout.csv" | answer)" "$level"
	done <<'END'
as written:
CRLF:s/$/\r/
a BOM:1s/^/\xef\xbb\xbf/
upper case:s/.*/\U&/
spaces:s/,/ , /g;s/^/  /
blank lines:s/$/\n\n,,,/
a title:1s/^/My sweep, second try\n/
a title that names columns:1s/^/Cycles by stride and range, in bytes\n/
tabs:s/,/\t/g
semicolons and decimal commas:s/,/;/g;s/\./,/g
quotes:s/[^,]*/"&"/g
END
	check_eq "$layout: CR alone" "$(tr '\n' '\r' <"$tmp/$layout.csv" | answer)" "$level"
	check_eq "$layout: joined files" "$(cat "$tmp/$layout.csv" "$tmp/$layout.csv" | answer)" "$level"
done
check_eq "rows in another order" \
	"$({ sed 1q "$tmp/rows.csv" && sed 1d "$tmp/rows.csv" | sort -t, -k6,7; } | answer)" "$level"
check_eq "columns in another order" \
	"$(awk -F, -v OFS=, '{ print $7, $6, $4, $3 }' "$tmp/rows.csv" | answer)" "$level"
check_eq "ns come from the file's clock" "$(tlb --analyze "$tmp/rows.csv" --format json | jq '.levels[0].miss_ns')" 10
check_eq "and are n/a without one" "$(tlb --analyze "$tmp/grid.csv" --format json | jq '.levels[0].miss_ns')" null
check_eq "two machines in one file stay apart" \
	"$(sed p "$tmp/rows.csv" | sed '2~2s/^host,/other,/' | answer)" '[16,2097152,20,16,2097152,20]'
check_eq "without the wider stride, the entry size is only bounded" \
	"$(cut -d, -f1-3 "$tmp/grid.csv" | tlb --analyze - --format json |
		jq -c '.levels[] | [.entries, .entry_bytes, .entry_bytes_low, .reach_bytes]')" \
	'[null,null,2097152,33554432]'

tlb --analyze "$tmp/grid.csv" --plot "$tmp/plot.svg" >"$tmp/out"
check_match "the table" "$(cat "$tmp/out")" '^ +1 +16 ±0 +2 MiB +32 MiB ±0% +20\.0 ±0\.[0-9] +n/a$'
check_match "the terminal plot" "$(cat "$tmp/out")" '^ +320 \| +:?[* ]+$'
check_match "names stay text in SVG" "$(cat "$tmp/plot.svg")" '>Model &#60;A&#38;B&#62;<'

# refuses NAME PATTERN SED-SCRIPT LAYOUT
refuses() {
	sed "$3" "$tmp/$4.csv" >"$tmp/bad.csv"
	check_fails "$1" 2 "$2" tlb --analyze "$tmp/bad.csv"
}

refuses "a word for a number" "bad.csv:5: cycles 'fast'" '5s/300.25/fast/' grid
refuses "a word for the first stride" "bad.csv:2: stride 'n/a'" '2s|1024|n/a|' grid
refuses "a cell under no stride" 'bad.csv:3: .7. is under no stride' '3s/$/7/' grid
refuses "spaces for separators" 'spaces hide the empty cells' 's/,/ /g' grid
refuses "a range between strides" 'no multiple of the stride' '3s/^4/4.5/' grid
refuses "a cut row" 'bad.csv:9: the row ends' '9s/,warm.*//' rows
refuses "a missing column" 'no column is named range_bytes' '1s/range_bytes/size/' rows
refuses "only cold laps" 'no warm lap' '/warm/d' rows
refuses "only a header" 'no rows' '1q' rows
refuses "an empty file" 'is no TLB sweep' d rows
check_fails "a binary file" 2 'binary or UTF-16' tlb --analyze /dev/zero
check_fails "a missing file" 2 'cannot open' tlb --analyze "$tmp/none.csv"
check_fails "an output over an input" 2 'would be overwritten' \
	tlb --analyze "$tmp/grid.csv" --save "$tmp/grid.csv"

done_testing
