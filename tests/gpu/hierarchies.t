#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Seeded random hierarchies. The fake's clock is simulated, so the outcome is the same everywhere.
. tests/gpu/lib.sh

runs=${HIERARCHIES:-200}

# Runs every second seed from $1 on.
run_half() {
	for seed in $(seq "$1" 2 "$runs"); do
		fake "seed=$seed level=random report=$tmp/report$1" --format json && cat "$tmp/report$1"
	done >"$tmp/runs$1"
}

run_half 1 &
run_half 2
wait
jq -cs -f tests/gpu/hierarchies.jq "$tmp/runs1" "$tmp/runs2" >"$tmp/report"
echo "# $(report .)"

check_eq "every run ends well" "$(report .runs)" "$runs"
check_eq "no leak, no broken rule" "$(report .faults)" 0
check_range "percent of levels with the right entry size, and entries within 10%" \
	"$(report '100 * .right / .planted | floor')" 95 100
check_range "percent of runs with a false level" "$(report '100 * .false_runs / .runs | floor')" 0 1
check_range "percent of right levels whose margin holds the true entries" \
	"$(report '100 * .covered / .right | floor')" 85 100

done_testing
