# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh disable=SC2086 # a command and its arguments
# On Skylake's four general counters.

turns=2000000
family="fork-threads $turns"
scan='vm-loop scan 1'
exact='instructions:u branches:u r20c4:u r81d0:u r82d0:u r02c2:u'
modelled='r0151:u cache-references:u cache-misses:u r0e08:u cycles:u r013c:u'
nobody='setpriv --reuid 65534 --regid 65534'
echo 0 >/proc/sys/kernel/randomize_va_space

# measure ARGUMENT...: into the file "rows".
measure() {
	$as pmubench-ctl stat --format csv "$@" >rows 2>notes
}

# column NAME NUMBER
column() {
	awk -F , -v name="$1" -v n="$2" '$1 == name { printf "%d", $n }' rows
}

mean() {
	column "$1" 5
}

# check_near NAME GOT WANT PER-MILLE
check_near() {
	check_range "$1" "$2" $(($3 - $3 * $4 / 1000)) $(($3 + $3 * $4 / 1000))
}

check_family() {
	measure -n 1 -e instructions:u,branches:u -- $family
	check_near "$1: instructions agree with perf stat" "$(mean instructions:u)" "$instructions" 1
	check_near "$1: so do branches" "$(mean branches:u)" "$branches" 1
}

check_neighbour() {
	vm-loop mix 100000000000 &
	check_family "$source, beside a busy neighbour"
	measure --pid $! --duration 200ms -e instructions:u,branches:u
	check_range "$source: a running loop has 3 branches in 8 instructions" \
		"$(column branches:u 14)" 37 37
	kill $!
	wait
}

check_passes() {
	all=$(echo $exact $modelled | tr ' ' ,)
	pmubench-ctl stat -n 1 -e "$all" -- vm-loop mix 100000 >screen 2>notes
	check_match "$source: passes are stated, with their anchor" "$(cat screen)" \
		'^ +3 +[0-9,]+ +[-+]0\.0[0-9]% '
	measure -n 1 -e "$all" -- $scan
	for event in $exact $modelled; do
		case " $exact " in
		*" $event "*) tolerance=1 ;;
		*) tolerance=50 ;;
		esac
		check_near "$source: $event among twelve is as it is alone" "$(mean $event)" \
			"$(cat "alone-$event")" $tolerance
	done
}

check_source() {
	source=$1
	check_family "$source"
	check_match "$source: the result names its source" "$(cat rows)" ",$source,"
	check_neighbour
	check_passes

	pmubench-ctl stat -n 2 -- vm-loop mix 300000 >screen 2>notes
	check_match "$source: the default set has the relative column" "$(cat screen)" \
		'^branches +[0-9,]+ +±[0-9.]+% +\( [23][0-9]\.[0-9]% of instructions\)$'
	check_match "$source: for page faults too" "$(cat screen)" '^page-faults .* per million instr'
	check_eq "$source: and nothing in it is n/a" "$(grep -c n/a screen)" 0

	# Each run is longer than the last, so counts from two passes would give another ratio.
	echo 1 >n
	# shellcheck disable=SC2016 # for the shells that stat starts
	measure -n 1 -e r20c4:u,r02c2:u,r0151:u,r0e08:u --metric 'loads=r81d0:u/r82d0:u*300' \
		--metric 'taken=r20c4:u/r02c2:u+r0151:u/r0e08:u' --prepare 'echo $(($(cat n) * 2)) >n' \
		-- sh -c 'read -r n <n; exec vm-loop mix ${n}00000'
	check_range "$source: a metric has its counts from one pass" "$(mean loads)" 380 420
	check_match "$source: the anchor shows passes that differ" "$(cat notes)" 'passes disagree'

	check_fails "$source: 3% more instructions trip a gate of 2%" 3 'tripped' \
		pmubench-ctl compare -n 3 -e instructions:u --fail-if 'instructions>2%' \
		'vm-loop mix 200000' 'vm-loop mix 207000'
	check "$source: 1% more do not" \
		pmubench-ctl compare -n 3 -e instructions:u --fail-if 'instructions>2%' \
		'vm-loop mix 200000' 'vm-loop mix 202000'
}

as=
# shellcheck disable=SC2046 # two counts
set -- $(counts instructions:u,branches:u $family)
instructions=$1 branches=$2
check_range 'perf stat sees the known length' "$instructions" $((8 * turns)) $((8 * turns + 400000))
for event in $exact $modelled; do
	measure -n 1 -e $event -- $scan
	mean $event >"alone-$event"
done

check_source perf
check_fails 'a metric that no pass can hold is refused' 2 'from one pass' \
	pmubench-ctl stat --metric 'x=r20c4+r81d0+r82d0+r02c2+r0151' true
pmubench-ctl stat -n 2 -e instructions --format json -o root.json true 2>notes

as="$nobody --clear-groups"
measure -n 2 -- true
check_range 'without perf_event there are times' "$(mean wall_ns)" 1 100000000000
check_range "and getrusage's counts" "$(mean page-faults)" 10 1000
check_match 'and no invented ones' "$(cat rows)" '^instructions,count,,2,n/a,.*,rusage,'
echo 2 >/proc/sys/kernel/perf_event_paranoid
check_family 'perf, as an ordinary user'
check_fails "who cannot compare with root's counts" 2 "in mode 'uk'.* mode 'u'" \
	$as pmubench-ctl compare --baseline root.json true

insmod /pmubench.ko
chgrp pmubench /dev/pmubench
pmubench-ctl enable >/dev/null 2>&1
as="$nobody --groups 900"
check_family 'module, as a member of its group'
as=
check_source module
check 'nothing is left to keep the module' sh -c 'pmubench-ctl disable && rmmod pmubench'
