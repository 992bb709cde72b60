#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Finding the sides of L2, and finding that there are none.
# shellcheck disable=SC2016 # jq's variables
. tests/gpu/lib.sh

json() {
	bench "$1" vector-add -k -i 1 -c 1 --format json >"$tmp/out" 2>"$tmp/err"
}

for seed in $(seq 100); do
	json "seed=$seed sides=random"
	cat "$tmp/out" "$tmp/report"
done | jq -s '
	def members: [split(",")[] | split("-") | map(tonumber) | range(first; last + 1)];
	[range(0; length; 2) as $i | { found: .[$i].sides, planted: .[$i + 1].sides }]
	| { masks: map(.planted.mask) | unique | length,
	    right: map(select(.found.mask == .planted.mask and .planted.far == 0 and
		(.found.sms[0] | members) == .planted.first_sms)) | length }' >"$tmp/tally"
mv "$tmp/tally" "$tmp/out"
check_eq "100 random hashes: the mask, each SM's side and each page's" "$(out .right)" 100
check_range "of which most differ" "$(out .masks)" 80 100

# unsupported SETTINGS REASON
unsupported() {
	json "$1"
	check_eq "$1: goes on with compute colouring" "$? $(out '[.colouring, .sides, .checked]')" '0 ["compute",null,true]'
	check_match "and says why" "$(cat "$tmp/err")" "unsupported on this card: .*$2"
	check_clean "$1"
}

unsupported sides=0 'do not separate'
unsupported 'sides=0 noise=0' 'do not separate'
unsupported 'sides=0 noise=100' 'do not separate'
unsupported far_cycles=20 'do not separate'
unsupported crooked=10 'predicts the side of only'
unsupported sides=0xb3400 'predicts the side of only'
unsupported sides=0x200000 'no address bit'
unsupported group_sms=4 'groups of SMs'
json ''
unsupported "crooked=10 crooked_from=$(($(report .sides.touches) - 20000))" 'predicts the side of only'

done_testing
