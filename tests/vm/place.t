#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# place, on two nodes.
. tests/tap.sh
PATH=$PWD/build:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

tests/vm/run --nodes 2 --timeout 200 --add tests/vm/cases/place.sh --out "$work" -- place.sh
status=$?
[ $status -ne 77 ] || skip_all "the emulated machine is unavailable"
check_eq "the machine ran" $status 0
cd "$work" || exit

remote() {
	pmubench-ctl report threads --format json "./$1" 2>/dev/null |
		jq '100 * ([.rows[].remote] | add) / .samples | floor'
}

steps() {
	jq -r '[.rows[] | "\(.action) to \(.to_node)"] | unique | join(", ")' "$1.out"
}

check_range "the planted process is remote" "$(remote bound-before)" 90 100
check_eq "a thread that is bound gets its pages" "$(steps plan)" "move to 0"
check_match "the table shows them" "$(cat table.out)" '^0x[0-9a-f]+-0x[0-9a-f]+ .* MiB'
check_range "the plan alone changes nothing" "$(remote bound-planned)" 90 100
check_range "--apply moves the buffer" "$(jq '.moved_bytes / 1048576 | floor' bound.out)" 7 8
check_range "and lowers the remote share" "$(remote bound-after)" 0 10
check_eq "a thread that is free goes to its pages" "$(steps free) $(jq .pinned free.out)" "pin to 1 1"
check_range "which lowers it too" "$(remote free-after)" 0 10
check_match "page faults are no basis" "$(cat faults.said)" '^status 2: .*fault'
check_match "the whole machine is not placed at once" "$(cat machine.said)" '^status 2: .*--pid'
check_match "a process that has ended is not placed" "$(cat ended.said)" '^status 2: .*have ended'
check_match "nor is another user's" "$(cat stranger.said)" 'no permission'
check_fails "nor one of another machine" 2 'another machine' pmubench-ctl place ./free-before --apply
done_testing
