# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh
# Our counts beside perf's, for the same file. Sourced after tap.sh.

# our_counts JQ-FILTER REPORT-ARGUMENT...: "COUNT NAME" lines, summed by name.
our_counts() {
	judge_filter=$1
	shift
	pmubench-ctl report "$@" --format json 2>/dev/null |
		jq -r "[.rows[] | $judge_filter] | group_by(.[0])[] | \"\(map(.[1]) | add) \(.[0][0])\"" | sort
}

# Lines as "COUNT LINE".
count_lines() {
	sed 's/^ *//; s/ *$//' | sort | uniq -c | sed 's/^ *//' | sort
}

# check_counts NAME OURS PERF'S
check_counts() {
	check_eq "$1" "${2:-nothing}" "$3"
}

# agree_with_perf NAME FILE [--symfs FOLDER] [--kallsyms FILE]
agree_with_perf() {
	judge_name=$1 judge_file=$2
	shift 2
	check_counts "$judge_name: threads agree with perf" \
		"$(our_counts '[.tid, .samples]' threads "$judge_file")" \
		"$(perf script -f -G -i "$judge_file" -F tid 2>/dev/null | count_lines)"
	# perf names each entry of a PLT, and reads the vDSO out of its own process.
	check_counts "$judge_name: functions agree with perf" \
		"$(our_counts '[(.name | sub("^(\\[unknown|\\.plt).*"; "[unknown]")), .samples]' functions "$judge_file" "$@")" \
		"$(perf script -f -G -i "$judge_file" -F ip,sym,dso "$@" 2>/dev/null |
			sed -E 's/^ *[0-9a-f]+ //; s/.*(@plt .*|\(\[vdso\]\))$/[unknown]/; s/ \([^(]*\)$//' | count_lines)"
}

# agree_on_sources NAME FILE: perf's words for the levels, which differ between kernels, become ours.
agree_on_sources() {
	check_counts "$1: data sources agree with perf" \
		"$(our_counts '[(.name | sub("^(miss|none)$"; "unknown")), .samples]' sources "$2")" \
		"$(perf script -f -G -i "$2" -F addr,data_src 2>/dev/null | sed -E '
			s/.*\|LVL ([^|]*)\|.*/\1/
			s/.*LFB.*/in-flight/; s/.*(Uncached|I\/O).*/device/
			s/.*Remote.* RAM.*/remote-dram/; s/.*RAM.*/local-dram/
			s/.*Remote (Cache \(2|node|socket).*/far-cache/; s/.*Remote (Cache \(1|core).*/near-cache/
			s/^L([123]) .*hit.*/l\1/; s/.*(N\/A|miss).*/unknown/' | count_lines)"
}
