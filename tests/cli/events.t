#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# list and encode: the reference spellings, event files and vendors' tables.
# shellcheck disable=SC2016 # jq's variables
. tests/tap.sh
PATH=$PWD/build:$PATH
reference=${PMUBENCH_REFERENCE_DATA:+$(realpath "$PMUBENCH_REFERENCE_DATA")/events.tsv}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
skylake=GenuineIntel-6-55-4

# query JQ-FILTER COMMAND CPU ARGUMENT...
query() {
	filter=$1 command=$2 model=$3
	shift 3
	pmubench-ctl "$command" "$@" --format json --cpu-model "$model" | jq -r "[$filter] | join(\" \")"
}

# refuses NAME PATTERN CPU ARGUMENT...
refuses() {
	name=$1 pattern=$2
	shift 2
	check_fails "$name" 2 "$pattern" pmubench-ctl encode --cpu-model "$@"
}

check_reference() {
	general='.counters | [splits(",") | select(test("^[0-9]")) | split("-") | map(tonumber) |
		range(.[0]; .[-1] + 1) | tostring] | join(",")'
	sed 1d "$reference" >rows
	while IFS='	' read -r cpu spelling config mode counters extra _; do
		if [ "$config" = REJECT ]; then
			refuses "$cpu: $spelling" "event '.*': [a-z]" "$cpu" "$spelling"
			continue
		fi
		[ "$mode" != unstated ] || mode=uk
		[ "${counters#* }" = "$counters" ] && paired=false || paired=true
		check_eq "$cpu: $spelling" \
			"$(query ".events[] | .config, .mode, ($general), .paired, .extra_msr // \"-\"" \
				encode "$cpu" "$spelling")" \
			"$config $mode ${counters%% *} $paired $(echo "$extra" | sed 's/,0x1a7//' | tr A-F a-f)"
	done <rows
}

if [ "$reference" ]; then
	check_reference
else
	skip "the reference spellings" "PMUBENCH_REFERENCE_DATA is not set"
fi

check_eq "a fixed-only event has no config, and a software event no counter" \
	"$(query '.events[] | "\(.config)/\(.counter)"' encode $skylake ref-cycles cs r01c2)" \
	'null/fixed2 null/null 0x1c2/0'
check_eq "a hybrid shows both encodings" \
	"$(query '.events[] | .config, .atom_config, .cores' encode GenuineIntel-6-97-2 dTLB-load-misses)" \
	'0xe12 0xe08 both'
check_eq "a group shows its formulas" "$(query '.metrics[].formula' encode $skylake -g ipc)" \
	'instructions / cycles'
refuses "an ID needs its numbers" 'VENDOR-FAMILY-MODEL' skylake cycles
refuses "only a hybrid has types of core" 'one type of core' $skylake/atom cycles
refuses "encode needs events" 'name the events' $skylake

check_eq "list matches part of a name, in any case" "$(query '.events[].name' list $skylake RETIRED.L1_)" \
	'mem_load_retired.l1_hit mem_load_retired.l1_miss'
check_eq "list takes wildcards" "$(query '.events[].name' list AuthenticAMD-25-1-1 '*-clock')" \
	'cpu-clock task-clock'
check_eq "list leaves out what cannot be counted" \
	"$(query '.events | length' list AuthenticAMD-25-1-1 LLC- 2>/dev/null)" 0
check_eq "list names each event of a hybrid once" \
	"$(query '.events[].cores' list GenuineIntel-6-97-2 'dtlb_load_misses.walk_completed*')" \
	'both core core core'

saved='.events[] | .name, .config, .mode'
clean='cycles:u 0x3c u L1_MISS 0x8d1 uk x 0x1d1 k'
printf '%s\n' '# comment' cycles:u 'D1.08 L1_MISS' 'cpu/event=0xd1,umask=1,name=x/k' >plain
printf '\357\273\277 cycles:u ,\t# why\r\n\r\nd1.08 \t L1_MISS\r\n\302\240cpu/event=0xD1, umask=1, name=x/k;' \
	>'as saved'
check_eq "a file has an event on each line" "$(query "$saved" encode $skylake @plain)" "$clean"
check_eq "a BOM, CRLF and spacing change nothing" "$(query "$saved" encode $skylake '@as saved')" "$clean"
check_eq "a file can be part of a list" "$(query '.events | length' encode $skylake cs,@plain,faults)" 5
printf 'cycles\r\n\r\ncyles\r\n' >typo
refuses "a mistake names its line" "typo:3: event 'cyles'" $skylake @typo
iconv -t UTF-16 plain >wide
refuses "UTF-16 is named" 'UTF-16' $skylake @wide
echo @loop >loop
refuses "a file cannot include itself" 'cannot include' $skylake @loop
refuses "an endless file is refused" 'larger than 1 MiB' $skylake @/dev/zero
refuses "a missing file is named" "'absent': No such file" $skylake @absent
yes cs | head -n 65 >many
refuses "there is a limit" 'more than 64 events' $skylake @many

mkdir linux
cat >linux/events.json <<'END'
[{"EventName": "NEW.A", "EventCode": "0xd1", "UMask": "0x101", "CounterMask": "12", "Invert": "1",
  "Counter": "2,3", "Unit": "cpu_core"},
 {"EventName": "NEW.A", "EventCode": "0x51", "Unit": "cpu_atom"},
 {"EventName": "UNC_NEW", "EventCode": "0x1", "Unit": "iMC"},
 {"MetricName": "new", "MetricExpr": "1"}]
END
printf '\357\273\277' >intel.json
cat >>intel.json <<'END'
{"Header": {}, "Events": [
 {"EventName": "OCR.NEW", "EventCode": "0x2A,0x2B", "UMask": "0x01", "UMaskExt": "0x00",
  "Counter": "0,1,2,3", "MSRIndex": "0x1a6,0x1a7", "MSRValue": "0x10001"},
 {"EventName": "UOPS_ISSUED.ANY", "EventCode": "0x77", "UMask": "0x01", "MSRIndex": "0x00"},
 {"EventName": "TSC", "EventCode": "0x00", "UMask": "0x03", "Counter": "Fixed counter 2"}]}
END
new=GenuineIntel-19-1-0
check_eq "a folder of Linux's JSON names a new CPU's events" \
	"$(query '.events[] | .config, .counter' encode $new/core new.a --event-table linux)" '0x1000c8001d1 2'
check_eq "each unit goes to its type of core" \
	"$(query '.events[].config' list $new/atom new --event-table linux)" 0x51
check_eq "Intel's JSON works too, and comes before the built-in names" \
	"$(query '.events[] | .config // .counter, .extra_msr // empty' encode GenuineIntel-6-8F-8 \
		ocr.new,uops_issued.any,tsc,uops_retired.slots --event-table linux --event-table intel.json)" \
	'0x12a 0x1a6=0x10001 0x177 fixed2 0x2c2'
refuses "a hybrid must be told whose table it is" 'core= or atom=' GenuineIntel-6-97-2 tsc \
	--event-table intel.json
check_eq "and then keeps to it" \
	"$(query '.events[].cores' encode GenuineIntel-6-97-2 tsc --event-table atom=intel.json)" atom
echo '[{"EventName": "X", "EventCode": "zz"}]' >bad.json
refuses "a bad field is named" "event 'X': its EventCode, 'zz'" $new x --event-table bad.json
refuses "so is a file that is not JSON" 'plain: line 1 is not JSON' $new x --event-table plain
done_testing
