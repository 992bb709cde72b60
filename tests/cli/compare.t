#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# compare, judged by page faults, which a busy machine does not change.
# shellcheck disable=SC2016 # for the commands' own shells
. tests/tap.sh
PATH=$PWD/build:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit

# query JQ-FILTER ARGUMENT...
query() {
	filter=$1
	shift
	pmubench-ctl compare --format json "$@" 2>notes | jq -cr "$filter"
}

# refuses NAME MESSAGE ARGUMENT...
refuses() {
	name=$1 message=$2
	shift 2
	check_fails "$name" 2 "$message" pmubench-ctl compare "$@"
}

# Less than 2 MiB, so that no huge page is used.
dd='dd if=/dev/zero of=/dev/null count=1 bs'
small="$dd=512K" large="$dd=1M"
faults='.differences[] | select(.name | startswith("faults"))'

check_eq 'a change has an interval around it' \
	"$(query "$faults"' | [.command, .significant, 30 < .ci_low and .ci_low < .change_percent
		and .change_percent < .ci_high and .ci_high < 100]' -e faults "$small" "$large")" \
	"[\"$large\",true,true]"
check_eq 'one run has none' "$(query "$faults | [.ci_low, .significant]" -n 1 -e faults "$small" "$large")" \
	'[null,false]'
check_eq 'the screen fits 80 columns' \
	"$(pmubench-ctl compare --details "$small" "$large" 2>/dev/null | LC_ALL=C.UTF-8 grep -c '.\{81\}')" 0

query . -n 40 "sh -c 'printf A >>order'" "sh -c 'printf B >>order'" >/dev/null
check_eq 'each block has each command, in either order' "$(fold -w 2 order | sort -u | xargs)" 'AB BA'
: >size
drifting="sh -c 'echo >>size; $dd=\$((512 + 4 * \$(wc -l <size)))K'"
check_eq 'drift cancels' "$(query "$faults | .change_percent | fabs < 1" -n 30 -e faults "$drifting" "$drifting")" true

check_fails 'a gate trips' 3 "'faults > 10 %' tripped" pmubench-ctl compare --fail-if 'faults > 10 %' "$small" "$large"
check 'not below its limit' pmubench-ctl compare --fail-if 'page-faults>150%' "$small" "$large"
check 'nor on a fall' pmubench-ctl compare --fail-if 'page-faults>10%' "$large" "$small"
check_fails 'unless it is for a fall' 3 tripped \
	pmubench-ctl compare --metric 'pages=faults' --fail-if 'pages<-10%' "$large" "$small"
check_fails 'a gate that cannot be judged does not pass' 1 'cannot be judged' \
	pmubench-ctl compare -n 1 --fail-if 'time>1%' true true
check_fails 'nor does a command that fails' 1 'run 1: false failed' pmubench-ctl compare true false

check_eq 'the values of a parameter are compared' \
	"$(query "[$faults | .parameter_s]" -n 2 -e faults --param s=4K,8K,1M "$dd={s}")" '["8K","1M"]'
check_eq 'and two commands at each value' \
	"$(query "[$faults | .reference + \" \" + .command]" -n 2 -e faults --param s=1,2 'echo {s}' 'true {s}')" \
	'["echo 1 true 1","echo 2 true 2"]'

# shellcheck disable=SC2086 # a command and its arguments
pmubench-ctl stat -e faults --metric 'share%=faults/10' --format json -o old.json $small 2>/dev/null
check_eq "a baseline's rows are measured" \
	"$(query '[.machine_differs, (.differences[4:][] | .significant), .commands[0].metrics[0].unit]' \
		--baseline old.json "$large")" '[[],true,true,"percent"]'
check_fails 'and can be gated' 3 tripped pmubench-ctl compare --baseline old.json --fail-if 'faults>10%' "$large"
{ printf '\357\273\277' && jq '.kernel = "2.6"' old.json | sed 's/$/\r/'; } >edited.json
check_eq 'another machine is named, in a file from an editor' \
	"$(query .machine_differs -n 2 --baseline edited.json true) $(grep -c 'kernel was 2.6' notes)" '["kernel"] 1'
jq '.events[0].name = "elsewhere"' old.json >edited.json
query . -n 2 --baseline edited.json true >/dev/null
check_match 'so is an event that only it has' "$(cat notes)" "'elsewhere' cannot be counted here"
jq '.events[0].mode = "k"' old.json >edited.json
refuses 'another mode' "counted 'faults.*' in mode 'k'" --baseline edited.json true
jq '.version = 2' old.json >edited.json
refuses 'another version' 'format version 2' --baseline edited.json true
jq '.wall_ns.values[3] = "1"' old.json >edited.json
refuses 'a damaged value' 'value 4 of wall_ns' --baseline edited.json true
refuses 'something else' 'not JSON.*--format json' --baseline order true
refuses 'a gate on what the baseline lacks' 'baseline has no cs' --baseline old.json --fail-if 'cs>1%' true
refuses 'writing over the baseline' overwritten --baseline old.json -o old.json true

refuses 'one command' 'two commands' true
refuses 'a pipeline' 'needs a shell' 'true | true' true
refuses 'an open quote' 'not closed' "echo 'a" true
refuses 'a limit without a unit' "not like 'instructions>2%'" --fail-if 'time>5' true true
refuses 'a fall without its sign' "'<-5%'" --fail-if 'time<5%' true true
refuses 'a mistyped gate' 'instructions' --fail-if 'instrucions>2%' true true
refuses 'a setup that would overwrite another' 'use --prepare' --param o=1,2 --setup 'echo {o}' true
done_testing
