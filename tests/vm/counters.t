#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The module's counters and the commands that control them, on both vendors and both kernels.
# shellcheck source=tests/vm/checks/host.sh
. "$(dirname "$0")/checks/host.sh"

amd="fixed=0 select=0xc0010200 count=0xc0010201 others='$(seq -s ' ' $((0xc0010202)) $((0xc001020b)))"
zen3="$amd'"
zen4="$amd 0xc0000300 0xc0000301' status_msr=0xc0000300"
intel="fixed=1 select=0x186 count=0xc1 status_msr=0x38e"
intel="$intel others='0x187 0x188 0x189 0xc2 0xc3 0xc4 0x309 0x30a 0x30b 0x38d 0x38e 0x38f'"
all='module module-counting module-ownership module-access'
narrow='--icount --knob width=26 --append nmi_watchdog=0'

# shellcheck disable=SC2086 # one word for each file
{
	in_guest '--cpu zen4' "$zen4" $all
	in_guest '--cpu zen3 --kernel 6.1' "$zen3" $all
	in_guest '--cpu skylake' "$intel" $all
	in_guest '--cpu skylake --kernel 6.1' "$intel" $all
}
in_guest "--cpu zen3 $narrow" "$zen3" module module-wraps
in_guest "--cpu zen4 --kernel 6.1 $narrow" "$zen4" module module-wraps
in_guest "--cpu skylake $narrow" "$intel" module module-wraps
in_guest "--cpu skylake --kernel 6.1 $narrow" "$intel" module module-wraps
in_guest '--cpu nopmu' cause=nopmu module module-crippled
in_guest '--knob frozen=1 --knob ibs=0' cause=frozen module module-crippled
done_testing
