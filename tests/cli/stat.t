#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# stat, with times and software events. tests/vm/stat.t has the hardware events.
# shellcheck disable=SC2016 # for jq, and for the shells that stat starts
. tests/tap.sh
PATH=$PWD/build:$PWD/build/workloads:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit

# query JQ-FILTER ARGUMENT...
query() {
	filter=$1
	shift
	pmubench-ctl stat --format json "$@" 2>notes | jq -cr "$filter"
}

# refuses NAME MESSAGE ARGUMENT...
refuses() {
	name=$1 message=$2
	shift 2
	check_fails "$name" 2 "$message" pmubench-ctl stat "$@"
}

await() {
	for _ in $(seq 3000); do
		[ -s "$1" ] && return
		sleep 0.01
	done
}

alive() {
	xargs -n 1 kill -0 <"$1" 2>&1 | grep -c 'No such' | xargs expr "$(wc -w <"$1")" -
}

# The number of the execution, from 1.
count='echo >>count; n=$(wc -l <count)'
touch_pages='dd if=/dev/zero of=/dev/null count=1 bs'

check_eq 'ten runs, with every statistic' \
	"$(query '[.version, .runs, (.wall_ns, .events[0] | (.values | length),
		.min <= .p5 and .p5 <= .median and .median <= .p95 and .p95 <= .max and .stddev >= 0
		and (.mean - (.values | add / 10) | fabs) < 1e-3)]' -e faults true)" \
	'[1,10,10,true,10,true]'
check_eq 'the result says where and what' \
	"$(query '[.host, .kernel, has("governor"), .command]' -n 1 -- echo 'a b' "it's")" \
	"[\"$(uname -n)\",\"$(uname -r)\",true,\"echo 'a b' 'it'\\\\''s'\"]"
check_eq 'one run has no standard deviation' "$(query .wall_ns.stddev -n 1 true)" null
check_eq 'arguments arrive whole, and no shell reads them' \
	"$(pmubench-ctl stat -n 1 --show-output -o /dev/null printf '%s|' '$a *' -n 2>/dev/null)" '$a *|-n|'
check_range "a child's page faults count" \
	"$(query '.events[0].min' -n 2 -e faults -- sh -c "$touch_pages=1M; true")" 256 800
check_range 'peak memory is the command' \
	"$(query .peak_memory_bytes.min -n 1 -- sh -c "$touch_pages=32M")" $((31 << 20)) $((40 << 20))
check_range 'and not ours' "$(query .peak_memory_bytes.max -n 50 true)" 1 1800000
check_range 'wall time covers the run' "$(query .wall_ns.min -n 1 sleep 0.05)" 50000000 60000000000
check_eq 'a metric is worked out for each run' \
	"$(query '.metrics[0].values == [.events[0].values[] * 2]' --metric 'twice=2*faults' true)" true
check_eq '--duration takes at least two runs' "$(query .runs --duration 1ns true)" 2
check_eq '--precision stops when it is reached' "$(query .runs --precision 1000% true)" 10
query . --precision 1e-6 -n 12 true >/dev/null
check_match 'and says when it is not' "$(cat notes)" 'short of --precision'

if pmubench-ctl stat -n 1 -e cycles true >/dev/null 2>&1; then
	skip 'unavailable events' 'this machine counts cycles'
else
	check_eq 'a default event that is missing is null, with a reason' \
		"$(query '.events[0] | [.name, .mean, .reason != null]' -n 1 true)" '["instructions",null,true]'
	check_match 'and n/a on screen' "$(pmubench-ctl stat -n 1 true 2>&1)" '^cycles +n/a +\(unavailable\)'
	check_fails 'one that was asked for is an error' 1 "cannot count 'cycles'" \
		pmubench-ctl stat -e cycles true
fi

query . -n 2 -w 1 --setup 'printf s >>log' --prepare 'printf p >>log' --cleanup 'printf c >>log' \
	sh -c 'printf R >>log' >/dev/null
check_eq 'hooks and warm-up go in order' "$(cat log)" spRpRpRc
check_range 'hooks are not counted' \
	"$(query '.events[0].max' -n 2 -e faults --prepare "$touch_pages=1M" true)" 1 200
seq 1000 >numbers
query . -n 3 --input numbers sh -c 'wc -l >>lines' >/dev/null
check_eq 'every run gets the whole input' "$(xargs <lines)" '1000 1000 1000'
query . -n 3 --input numbers --send-output copy cat >/dev/null
check 'the output can go to a file' cmp numbers copy
check 'discarded output is not /dev/null, which grep would notice' \
	pmubench-ctl stat -n 1 sh -c '! [ /dev/stdout -ef /dev/null ]'
check_eq 'shown output keeps out of JSON' "$(query .runs -n 1 --show-output echo hello) $(grep -c hello notes)" '1 1'
cpu=$(sed -n 's/^Cpus_allowed_list:.*[^0-9]\([0-9]*\)$/\1/p' /proc/self/status)
check '--pin pins' pmubench-ctl stat -n 1 --pin "$cpu" grep -q "^Cpus_allowed_list:.$cpu$" /proc/self/status
check_eq 'a sweep has every combination' \
	"$(query '[.sweep[].command]' -n 1 --param a=1..2 --param 'b=x, y' echo '{a}{b}')" \
	'["echo 1x","echo 1y","echo 2x","echo 2y"]'

pmubench-ctl stat -n 9 sh -c "$count; [ \$n != 1 ] && [ \$n != 6 ] || sleep 1.5" >/dev/null 2>notes
check_match 'a slow first run is pointed out' "$(cat notes)" 'first run took'
check_match 'and so is an outlier' "$(cat notes)" 'outliers.*[ ]6[,)]'

rm count
check_fails 'a failure names its run and status' 1 'run 3: .* failed with status 42' \
	pmubench-ctl stat --format json -o kept --cleanup 'touch cleaned' sh -c "$count; [ \$n -lt 3 ] || exit 42"
check_eq 'the finished runs are kept, and cleaned up after' "$(jq -c '[.runs, .complete]' kept) $(ls cleaned)" \
	'[2,false] cleaned'
check_fails 'a signal is told apart' 1 'run 1: .* killed by signal 15' pmubench-ctl stat sh -c 'kill $$'
check_fails 'so is a status of 127' 1 'status 127' pmubench-ctl stat sh -c 'exit 127'
refuses 'and a missing command' "run 1: cannot run './absent': No such file" -i ./absent
check_fails 'and a failed hook' 1 'run 1: --prepare failed with status 1' pmubench-ctl stat --prepare false true
check_eq '--ignore-failure counts them' "$(query '[.runs, .failures]' -n 3 -i false)" '[3,3]'

# A daemon, and a shell and its child that both ignore SIGTERM.
stubborn='setsid sleep 100 & a=$!; trap "" TERM; sleep 100 & echo $a $! $$ >pids; wait'
rm count
pmubench-ctl stat --format json -o kept sh -c "$count; [ \$n -lt 3 ] || { $stubborn; }" 2>notes &
await pids
kill -INT $!
wait $!
check_eq 'Ctrl-C reports the finished runs and leaves no child' "$? $(jq .runs kept) $(alive pids)" '130 2 0'
check_fails 'a timeout stops a run' 1 'run 1: sleep was stopped at the timeout of 50 ms' \
	pmubench-ctl stat --timeout 50ms sleep 100

sh -c "echo \$\$ >busy; while :; do $touch_pages=1M; done" 2>/dev/null &
await busy
check_eq '--pid counts a running process and its new children' \
	"$(query '.runs == 1 and .wall_ns.mean >= 1e9 and .events[0].mean > 256' --pid $! --duration 1s -e faults)" true
kill $!

check_match 'CSV has unscaled values and their units' \
	"$(pmubench-ctl stat -n 2 --format csv sleep 0.002 2>/dev/null)" '^wall_ns,ns,,2,[0-9]{7}.*,[0-9]{7,} [0-9]{7,}$'
pmubench-ctl stat -n 2 --format markdown --plot plot.svg echo '<b>|' >table.md 2>/dev/null
check_match 'Markdown has a table' "$(cat table.md)" '^\| wall time \| [0-9.]+ .?s \| ±'
check 'and text stays text in it' grep -qF "echo '\\<b\\>\\|'" table.md
check 'and in the plot' grep -qF "&#60;b&#62;" plot.svg
pmubench-ctl stat --details --values -n 5 -e faults sh -c "$touch_pages=5M" >screen 2>/dev/null
check_match '--details has a histogram' "$(cat screen)" '^wall time .*s  .*█'
check_match '--values has every run' "$(cat screen)" '^faults[:u]* +([0-9,]+; ){4}[0-9,]+$'

refuses 'an output that cannot be written' 'cannot write absent/out' -o absent/out touch ran
refuses 'or a plot' 'cannot write \.: Is a directory' --plot . touch ran
check 'is refused before the first run' test ! -e ran
echo old >kept
pmubench-ctl stat -o kept false 2>/dev/null
check_fails 'a full disk is reported' 1 'left as it was' \
	sh -c 'trap "" XFSZ; ulimit -f 1; exec pmubench-ctl stat --format json -o kept true'
check_eq 'and neither that nor a failed run touches the old file' "$(cat kept*)" old
refuses 'an output is not the input' 'overwritten' --input numbers -o ./numbers cat
mkfifo pipe
refuses 'input that only one run could read' 'not a file' --input pipe cat
refuses 'no runs' "--count '0'" -n 0 true
refuses 'an unused parameter' "'size' is not used" --param size=1,2 true
refuses 'too wide a sweep' 'more than 1000' --param a=1..999 --param b=1..999 echo '{a}{b}'
refuses 'a CPU that is not there' 'CPU 8000 is not online' --pin 8000 true
refuses 'no command' 'no command'
refuses '--pid without a time' 'needs --duration' --pid $$
refuses "a command's option with --pid" '--warmup does not go' --pid $$ --duration 1s -w 1
done_testing
