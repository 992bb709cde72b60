# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh
# Checks that print TAP. Sourced by tests on the host and, under busybox, in the emulated machine.

tap_count=0
tap_failures=0

# tap_result STATUS NAME DIAGNOSIS
tap_result() {
	tap_count=$((tap_count + 1))
	if [ "$1" -eq 0 ]; then
		echo "ok $tap_count - $2"
	else
		tap_failures=$((tap_failures + 1))
		echo "not ok $tap_count - $2"
		printf '%s\n%s\n' "failed: $2" "$3" | sed 's/^/#   /' >&2
	fi
}

# check NAME COMMAND...
check() {
	tap_name=$1
	shift
	tap_output=$("$@" 2>&1)
	tap_result $? "$tap_name" "$*: $tap_output"
}

# check_eq NAME GOT WANT
check_eq() {
	tap_status=0
	[ "$2" = "$3" ] || tap_status=1
	tap_result $tap_status "$1" "got '$2', want '$3'"
}

# check_range NAME GOT LOW HIGH, all integers
check_range() {
	tap_status=0
	[ "$2" -ge "$3" ] && [ "$2" -le "$4" ] || tap_status=1
	tap_result $tap_status "$1" "got '$2', want $3 to $4"
}

# check_match NAME TEXT EXTENDED-REGEX
check_match() {
	printf '%s\n' "$2" | grep -qE -e "$3"
	tap_result $? "$1" "no /$3/ in: $2"
}

# check_fails NAME STATUS EXTENDED-REGEX COMMAND...: that status, and that message on stderr.
check_fails() {
	tap_name=$1 tap_want=$2 tap_pattern=$3
	shift 3
	tap_output=$("$@" 2>&1 >/dev/null)
	tap_got=$?
	tap_status=0
	[ $tap_got -eq "$tap_want" ] && printf '%s\n' "$tap_output" | grep -qE -e "$tap_pattern" ||
		tap_status=1
	tap_result $tap_status "$tap_name" \
		"got status $tap_got and '$tap_output', want $tap_want and /$tap_pattern/"
}

# skip NAME WHY
skip() {
	tap_result 0 "$1 # SKIP $2"
}

# skip_all WHY
skip_all() {
	echo "1..0 # SKIP $1"
	exit 0
}

done_testing() {
	echo "1..$tap_count"
	[ $tap_failures -eq 0 ]
}
