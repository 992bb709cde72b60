#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Sweeps of a Tesla K80 by Tomas Karnagel and Matthias Werner (github.com/gcoe-dresden/cuda-gpu-tlb).
. tests/tap.sh

[ -n "${PMUBENCH_REFERENCE_DATA:-}" ] || skip_all "PMUBENCH_REFERENCE_DATA is not set"
data=$PMUBENCH_REFERENCE_DATA/gpu-tlb

levels() {
	build/pmubench-ctl tlb --format json --analyze "$@" |
		jq -r '[.levels[] | "\(.entries)x\(.entry_bytes / 1024)K+\(.miss_cycles)"] | join(" ")'
}

groups() {
	build/pmubench-ctl tlb --format json --analyze "$data/TLBsharing-$1.txt" 2>/dev/null |
		jq -r '[.sharing[].sms] + [.notes[]? | sub(".*: "; "")] | join(" ")'
}

check_eq "the first level" "$(levels "$data/TLB-Test-1-5-64-256.csv")" 16x128K+9
check_match "the second, without the first one's echo" \
	"$(levels "$data/TLB-Test-48-300-1024-4096.csv")" '^7[01]x2048K\+55$'
check_match "the third, a ramp, without the drift after it" \
	"$(levels "$data/TLB-Test-1500-5000-1024-4096.csv")" '^10([12][0-9]|3[0-2])x2048K\+17[23]$'
check_match "the three files as one sweep" "$(levels "$data"/TLB-Test-*.csv)" \
	'^16x128K\+9 7[01]x2048K\+55 10[0-9]{2}x2048K\+17[23]$'
check_eq "each SM has its own first level" "$(groups 128-16)" "$(seq -s ' ' 0 12)"
check_eq "two or three share the second" "$(groups 2048-65)" '0,5 1,6 2,7,10 3,8,11 4,9,12'
check_match "the third shows no groups" "$(groups 2048-1032)" '^no SM stands out'

done_testing
