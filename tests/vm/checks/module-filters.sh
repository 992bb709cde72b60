# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh
# shellcheck disable=SC2154 # ring-probe sets the variables
# The hardware's filters. $zen is the generation.

walk='vm-loop scan 2'
if [ "${zen:?}" -ge 4 ]; then
	# shellcheck disable=SC2086
	sample "L3 misses" flags=2 filter=3 -- $walk
	check "only misses are kept" test "$kept" -gt 100 -a "$l1_hits" = 0
else
	check_fails "the L3 filter is refused" 1 'needs Zen 4' ctl enable --ibs op --l3-miss-only
fi
if [ "$zen" -ge 5 ]; then
	# shellcheck disable=SC2086
	sample "slow loads" latency=256 filter=1 -- numactl -N0 -m1 $walk
	check "only slow loads are kept" test "$kept" -gt 100 -a "$least_latency" -ge 256
	check_fails "an odd latency is refused" 2 'multiple of 128' ctl enable --ibs op --min-latency 100
else
	check_fails "the latency filter is refused" 1 'needs Zen 5' ctl enable --ibs op --min-latency 128
fi
