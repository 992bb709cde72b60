# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh
# Loads the module, and gives its checks their helpers.

ctl() {
	pmubench-ctl "$@"
}

turn_on() {
	ctl enable "$@" >/dev/null
}

turn_off() {
	ctl disable >/dev/null 2>&1
}

# cell ROW COLUMN, of the CSV on stdin: ROW is the first column's text.
cell() {
	awk -F , -v row="$1" -v name="$2" \
		'NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) c = i } $1 == row { print $c }'
}

index_of() {
	ctl status --format csv | cell "$1" rdpmc_index
}

total_of() {
	ctl read --format csv 2>/dev/null | cell "$1" count
}

nobody() {
	/usr/bin/setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
}

member() {
	/usr/bin/setpriv --reuid 65534 --regid 65534 --groups pmubench "$@"
}

perfmon() {
	member --inh-caps +perfmon --ambient-caps +perfmon "$@"
}

# await CONDITION...: for up to 30 s.
await() {
	tries=600
	until "$@" >/dev/null 2>&1 || [ $((tries -= 1)) = 0 ]; do
		sleep 0.05
	done
}

samplers_are() {
	ctl status --format json | grep -q "\"samplers\": $1,"
}

has_perf_event() {
	stat -c %N /proc/"$1"/fd/* | grep -q perf_event
}

# Goes through suspend's notifiers and the freezer, and straight back.
echo 0 >/sys/module/suspend/parameters/pm_test_delay
echo freezer >/sys/power/pm_test
# shellcheck disable=SC2034 # for the checks
suspend='echo freeze >/sys/power/state'

settings() {
	echo "watchdog $(cat /proc/sys/kernel/nmi_watchdog)" \
		"rdpmc $(cat /sys/bus/event_source/devices/cpu/rdpmc)"
}

check "the module loads" insmod /pmubench.ko
# udev's job on a real machine.
chgrp pmubench /dev/pmubench
