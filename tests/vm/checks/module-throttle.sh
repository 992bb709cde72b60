# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh
# shellcheck disable=SC2154 # ring-probe sets the variables
# Under --icount the shortest period would give 180,000 samples a second.

taskset -p 1 $$ >/dev/null
start=$(awk '{ print $1 * 100 }' /proc/uptime)
sample "the shortest period" period=4096 -- vm-loop mix 10000000
hundredths=$(($(awk '{ print $1 * 100 }' /proc/uptime) - start))
check_range "it is throttled" "$throttles" 2 1000
check_range "to 100,000 samples a second" "$taken" 4000 $((1000 * hundredths + 4000))
