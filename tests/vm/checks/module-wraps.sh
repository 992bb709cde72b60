# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh
# With counters of 26 bits: 67,108,864 to a wrap.

taskset -p 1 $$ >/dev/null
turn_on -e instructions:u,r00c0:u --cpus 1
check_eq "the narrow width is found" "$(ctl status --format csv | cell r00c0:u width)" 26
taskset -c 1 vm-loop mix 30000000
for event in instructions:u r00c0:u; do
	check_range "$event totals right over three wraps" "$(total_of $event)" 240000000 241000000
done
ctl read --format csv >totals
check_eq "both counters agree exactly" "$(cell instructions:u count <totals)" \
	"$(cell r00c0:u count <totals)"
turn_off
[ -z "${status_msr-}" ] || check_eq "no overflow is left pending" $(($(vm-msr 1 "$status_msr"))) 0
taskset -p 3 $$ >/dev/null
