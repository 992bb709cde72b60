# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh disable=SC2034,SC2119,SC2120 # the other files use the rest
# Helpers for the checks of the library, which run in the guest.

four=instructions:u,cycles:u,branches:u,branch-misses:u

# through_both FUNCTION...: runs each with $source set to perf, and then to module.
through_both() {
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	pmubench-ctl disable >/dev/null 2>&1
	for source in perf module; do
		[ $source = perf ] || enable_module
		for part; do $part; done
	done
}

enable_module() {
	[ -e /dev/pmubench ] || insmod /pmubench.ko
	chmod 666 /dev/pmubench
	pmubench-ctl enable "$@" >/dev/null 2>&1
}

# as_user ID COMMAND...
as_user() {
	id=$1
	shift
	exec setpriv --reuid "$id" --regid "$id" --clear-groups "$@"
}

# regions EVENTS COMMAND...: into the file "regions".
regions() {
	events=$1
	shift
	pmubench-ctl regions --format csv -o regions -e "$events" -- "$@"
}

# cell REGION EVENT COLUMN, rounded
cell() {
	awk -F , -v region="$1" -v event="$2" -v key="$3" '
		NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i }
		$1 == region && $column["name"] == event {
			value = $column[key]
			print value == "n/a" ? value : sprintf("%.0f", value)
		}' regions
}

# How many regions have the instructions that they are named for. A retry may add one read.
exact_regions() {
	awk -F , '$6 == "instructions:u" { row[$1] = $7 - $1 * $3; retries += $5 }
		END {
			for (name in row)
				right += row[name] >= 0 && row[name] <= 100 * retries
			print right
		}' regions
}

# await FILE LINES
await() {
	for _ in $(seq 600); do
		[ "$(wc -l <"$1")" -lt "$2" ] || return 0
		sleep 0.05
	done
}
