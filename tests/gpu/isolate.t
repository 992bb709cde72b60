#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# gpu-isolate. In the fake, shared SMs add 100% to a kernel's time, and a shared side of L2 50%.
# shellcheck disable=SC2016 # jq's variables
. tests/gpu/lib.sh

variations='[.colourings[].mean_variation_percent | if . then round + 0 | fabs else . end]'

isolate '' --format json --plot "$tmp/plot.svg" >"$tmp/out"
check_eq "six workloads, four colourings, alone and beside three" "$? $(out '[.rows, .runs | length]')" '0 [24,96]'
check_clean "the whole experiment"
check_eq "each has the planted variation" \
	"$(out '[.rows[] | [.colouring, (.variation_percent | fabs | round)]] | unique')" \
	'[["compute",50],["control",50],["memory",0],["none",150]]'
check_eq "so have the means" "$(out "$variations")" '[150,50,0,50]'
check_eq "beside the times: a colour has 4 SMs of 12" \
	"$(out '[.rows[:4][] | [.alone_ns, .worst_ns, .normalised_runtime * 1e5 | . / 1000 | round]]')" \
	'[[1536,3840,125],[4608,6912,225],[4608,4608,150],[4608,6912,225]]'
check_eq "the jobs overlapped" "$(out '[.rows[].overlap_percent | round] | unique')" '[100]'
check_eq "a labelled bar for each row" "$(grep -cE '>-?[0-9.]+% of [0-9.]+ .s<' "$tmp/plot.svg")" 24
check_range "the tables fit 80 columns" "$(isolate '' MM --beside SP | wc -L)" 40 80

isolate serial=1 VA --beside VA --format json >"$tmp/out" 2>"$tmp/err"
check_eq "without overlap there is no variation" "$(out "$variations")" '[null,null,null,null]'
check_match "and a reason" "$(cat "$tmp/err")" 'n/a in 4 rows'
isolate sides=0 VA --beside VA --format json >"$tmp/out" 2>"$tmp/err"
check_eq "a card without sides" "$? $(out "$variations")" '0 [150,50,null,null]'
check_match "is reported as such" "$(cat "$tmp/err")" 'unsupported on this card'
isolate '' VA --beside VA >/dev/null
isolate "crooked=10 crooked_from=$(($(report .sides.touches) - 20000))" VA --beside VA --format json >"$tmp/out" 2>/dev/null
check_eq "so is a hash that fails late" "$? $(out "$variations")" '0 [150,50,null,null]'

on_fake l2=2K timeout --preserve-status -s INT 1 build/pmubench-ctl gpu-isolate -i 1e9 --format json >"$tmp/out" 2>/dev/null
check_eq "Ctrl-C gives no figure from half a run" "$? $(out "$variations")" '130 [null,null,null,null]'
check_clean "and leaves nothing running"
check_fails "one file for two outputs" 2 'two outputs' isolate '' -o "$tmp/x" --plot "$tmp/x"

done_testing
