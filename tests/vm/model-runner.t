#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What tests/vm/run promises its callers.
# shellcheck source=tests/vm/checks/host.sh
. "$(dirname "$0")/checks/host.sh"

run=$vm/run
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT

head -c 1000000 /dev/urandom >"$tmp/payload"
"$run" --add "$tmp/payload" --add /usr/bin/getent --out "$tmp/out" -- '
	cat /usr/bin/payload
	echo complaint >&2
	mkdir /out/folder && getent group pmubench >/out/folder/group
	setsid sleep 1000 &
	exit 42' >"$tmp/stdout" 2>"$tmp/stderr"
status=$?
[ $status != 77 ] || skip_all "the emulated machine is unavailable"
check_eq "the status is the command's, whatever it leaves running" $status 42
check "stdout is the command's, byte for byte" cmp "$tmp/stdout" "$tmp/payload"
check_eq "so is the end of stderr" "$(tail -n 1 "$tmp/stderr")" complaint
check_match "an added program runs, and /out comes back" "$(cat "$tmp/out/folder/group")" \
	'^pmubench:x:[0-9]+:$'

check_eq "without a command there is a shell" \
	"$(yes 'exit 7' | "$run" --timeout 60 >/dev/null; echo $?)" 7

# Arming IBS behind Linux's back raises an NMI. If that finds an overflow on a counter that perf
# does not own, perf's handler warns.
stray_nmi='vm-msr 0 0xc0011033 0x20100; sleep 5'
check_fails "a kernel warning fails the run" 125 'WARNING.*amd_pmu_v2_handle_irq' \
	"$run" -- "insmod /msr.ko; vm-msr 0 0xc0000303 0x20; $stray_nmi"
check_fails "so does an NMI that nobody claims, with the whole log" 125 'Linux version' \
	"$run" -- "insmod /msr.ko; $stray_nmi"
check_fails "so does a machine that stops early" 125 'before the command ended' \
	"$run" -- 'reboot -f'
check_fails "a hang times out" 124 'timed out' "$run" --timeout 4 -- 'sleep 1000'

check_match "--help goes to stdout" "$("$run" --help)" '^Usage:'
check_fails "a later kernel is refused" 2 'latest.*not supported' "$run" --kernel latest
check_fails "an unknown knob is refused" 2 'speed=1' "$run" --knob speed=1
check_fails "a knob out of range is refused" 2 'width' "$run" --knob width=64
check_fails "uneven nodes are refused" 2 '2 nodes.*3 CPUs' "$run" --cpus 3 --nodes 2
check_fails "a missing file is refused" 2 "$tmp/absent" "$run" --add "$tmp/absent"
done_testing
