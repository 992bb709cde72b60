# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh disable=SC2154 # library-lib.sh and the test set the variables
# The library through both sources. $ops is an event that needs a general counter and counts the
# instructions of a plain loop; $builds are further builds of the test programs.

short_form() {
	check_eq "$source: 0 to 10^8 instructions count exactly" \
		"$(as_user 1001 lib-short exact "$four")" "$source 12"
	check_eq "$source: and beside a software event" \
		"$(lib-short brief instructions:u,page-faults)" "$source 10"
	check_eq "$source: empty regions are 0, or flagged and within the bound" \
		"$(lib-short empty "$four")" '0 wrong, some retried'
	check_eq "$source: a reading tells a switch and a migration" "$(lib-short flags "$four")" '0 1 3'
	check "$source: reading makes no system call" lib-short quiet "$four"
	check_eq "$source: software events and time count too" \
		"$(lib-short faults cycles,page-faults)" '100 1 1'
	check_eq "$source: misuse gives errors" "$(lib-short misuse instructions:u)" 'done'
	check_match "$source: a set that does not fit is refused with how many counters there are" \
		"$(lib-short crowd r01c4:u,r02c4:u,r04c4:u,r08c4:u)" '^-28 .* [0-9] (general|counters)'
	check_match "$source: an ordinary user's events become :u" \
		"$(as_user 1001 count instructions)" '^instructions:u +1,00[01] '
}

named() {
	regions "$four" lib-named exact long
	check_eq "$source: named and nested regions count exactly" "$(exact_regions)" 7
	regions instructions:u,page-faults lib-named exact
	check_eq "$source: and beside a software event" "$(exact_regions)" 6
	check_eq "$source: the marks inside a region fault in no page of it" \
		"$(cell 1111 page-faults max)" 0
	regions "$four" lib-named forks
	check_eq "$source: regions survive fork" \
		"$(cell 20 instructions:u calls) $(cell 20 instructions:u p50)" '25 20'
	check_eq "$source: errno, descriptors and vector registers are as they were" \
		"$(regions "$four" lib-named unseen)" '1 1 1.5'

	# Half of the slowest 1% are the planted calls, each 999,000 instructions longer.
	regions "$four" lib-named tail loop
	check_range "$source: the tail has the planted instructions" \
		"$(cell request instructions:u tail_mean)" 450000 502000
	check_match "$source: the tail table names them" \
		"$(pmubench-ctl regions -e instructions:u -- lib-named tail loop)" \
		'^instructions:u +1,00[0-9] .* stands out'
	regions "$four" lib-named tail sleep
	check_range "$source: the tail counts the calls that were switched out" \
		"$(cell request instructions:u tail_switched_out)" 9 20
}

other_builds() {
	for build in $builds; do
		check_eq "$source: $build: the short form is exact" \
			"$("lib-short-$build" brief instructions:u)" "$source 10"
		regions instructions:u "lib-named-$build" exact
		check_eq "$source: $build: named regions are exact" "$(exact_regions)" 6
	done
}

cat >share <<'END'
. library-lib.sh
rm -f stop; : >first; : >second
vm-total instructions >inner
(as_user 1001 taskset -c 0 lib-short repeat "$1" >first) &
first=$!
(as_user 1002 taskset -c 0 lib-short repeat branches:u >second) &
await first 10 && await second 10
kill -9 $first
await second $(($(wc -l <second) + 10))
touch stop
wait
vm-total instructions >>inner
END

machine_wide() {
	pmubench-ctl read --format csv | awk -F , '
		NR == 1 { for (i = 1; i <= NF; i++) if ($i == "count") column = i }
		NR == 2 { print $column }'
}

# The emulator's own total, taken inside and outside the collector's run, brackets its count.
two_users() {
	[ "$source" = perf ] || enable_module --events instructions
	outer=$(vm-total instructions)
	if [ "$source" = perf ]; then
		perf stat -a -x , -o collected -e instructions -- sh share "$ops" 2>/dev/null
		counted=$(awk -F , '/^[0-9]/ { print $1 }' collected)
	else
		counted=$(machine_wide)
		sh share "$ops" 2>/dev/null
		counted=$(($(machine_wide) - counted))
	fi
	outer=$(($(vm-total instructions) - outer))
	check_eq "$source: two users on one CPU each get their own event, also after a kill -9" \
		"$(sort -u first) $(sort -u second)" '2000002 1000000'
	check_range "$source: the collector beside them is right" "$counted" \
		$(($(tail -n 1 inner) - $(head -n 1 inner))) "$outer"
}

through_both short_form named other_builds two_users

# The hardest case: after disable, the administrator also forbids rdpmc.
enable_module --rdpmc all
rm -f stop
: >short
: >running
lib-short repeat instructions:u >short &
regions instructions:u lib-named repeat >running 2>errors &
await short 1 && await running 1
check "disable works under a reader" pmubench-ctl disable
echo 0 >/sys/bus/event_source/devices/cpu/rdpmc
touch stop
wait $!
check_eq "regions then fails, with the counts n/a and the calls kept" \
	"$? $(cell 20 instructions:u total) $(($(cell 20 instructions:u calls) >= 2000))" '1 n/a 1'
wait
check_match "and says why" "$(cat errors)" 'module was disabled'
check_match "the short form gets ESTALE" "$(cat short)" '^-116 -116 .*module was disabled'

echo 1 >/sys/bus/event_source/devices/cpu/rdpmc
enable_module --cpus 0
check_match "a CPU that is not enabled gives n/a" "$(taskset -c 1 count instructions)" \
	"^instructions: it ran on a CPU that 'enable --cpus' left out"

echo 3 >/proc/sys/kernel/perf_event_paranoid
check_eq "without perf_event, rusage stands in beside the module" \
	"$(as_user 1001 taskset -c 0 lib-short faults cycles,page-faults)" '100 1 1'
chmod 660 /dev/pmubench
check_fails "a user who may have neither source is told both fixes" 1 \
	'perf_event_paranoid=2.*usermod -aG pmubench' eval '(as_user 1001 count cycles)'
check_match "and regions still gives times and faults" \
	"$(as_user 1001 pmubench-ctl regions -- lib-named tail faults 2>&1)" '^page-faults +50[0-9] '

pmubench-ctl disable >/dev/null
echo 0 >/sys/bus/event_source/devices/cpu/rdpmc
check_eq "without rdpmc, perf_event is read by system calls, as exactly" \
	"$(lib-short brief "$four")" 'perf 10'
