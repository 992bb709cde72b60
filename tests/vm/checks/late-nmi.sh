# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh
# With late-nmi=1, each stop is followed by an NMI, which Linux's driver must claim.

watchdog_off
# The period, of 2^27 ops, is too long for any sample but the one that every other late NMI brings.
for expected in "1 0" "1 1"; do
	nmis=$(nmis) samples=$(vm-total op-samples)
	perf stat -o /dev/null -C 0 -e ibs_op/config=0x7f8ffff/ true
	check_eq "a stop is followed by NMIs and samples: $expected" \
		"$(($(nmis) - nmis)) $(($(vm-total op-samples) - samples))" "$expected"
done
