#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# "make demo" shows what the README says that it does.
# shellcheck source=tests/tap.sh
. tests/tap.sh

shown=$(scripts/demo 2>&1)
check_eq "the demo succeeds" $? 0
case $shown in
*"perf_event is closed"*) skip "the host records" "perf_event is denied" ;;
*) check_match "the host records" "${shown%%In the emulated machine*}" '^numa-walk ' ;;
esac

emulated=${shown#*In the emulated machine}
case $emulated in
*"Skipped, for the reason"*) skip "the module's half" "the emulated machine is unavailable" ;;
*)
	check_match "rdpmc counts the loop" "$emulated" '^ +1000000  branches:u'
	check_match "the module samples remote memory" "$emulated" '^walker-0 .* (9[0-9]|100)\.[0-9]%$'
	check_match "and is unloaded" "$emulated" '^\$ rmmod pmubench'
	;;
esac

for collector in examples/collect-*.c; do
	check_range "$collector is under 100 lines" "$(wc -l <"$collector")" 1 99
	check "and needs only the uAPI header" cc -fsyntax-only -Werror -Iinclude "$collector"
done
done_testing
