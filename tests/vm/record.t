#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# record with IBS, through the module and through perf_event.
# The recordings are read on this machine, which is another one.
. tests/tap.sh
root=$PWD
PATH=$root/build:$root/build/vm/guest:$root/build/workloads:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/usr/bin"
ln -s "$root/build/workloads/numa-walk" "$work/usr/bin"

# query FILE JQ-FILTER [REPORT-OPTION]...
query() {
	file=$1 filter=$2
	shift 2
	pmubench-ctl report --format json "$@" "./$file" 2>/dev/null | jq -r "$filter"
}

in_buffer() {
	query "$1" "$2" --virt "$(cut -d ' ' -f 2 "$1.out")"
}

# ask_perf FILE COMMAND...
ask_perf() {
	file=$1
	shift
	perf "$@" -f -i "$file" 2>/dev/null
}

programs() {
	query "$1" '.rows[].name' | grep -E 'load-loop|walker'
}

check_numa() {
	share='100 * ([.rows[].remote] | add) / .samples | floor'
	check_range "$on: memory on the other node is remote" "$(in_buffer far "$share")" 91 100
	check_range "$on: memory on the same node is not" "$(in_buffer near "$share")" 0 9
	check_eq "$on: remote DRAM served it" "$(in_buffer far '.rows[0] | .remote_dram > 20 and .local_dram == 0')" true
	check_eq "$on: first touches are placed too" "$(in_buffer faults '.rows[0].remote')" 1024
}

check_accounts() {
	sum='"\(.taken) \(.samples + .filtered + .lost)"'
	for name in far stalled; do
		check_eq "$on: $name: the model's count is kept + filtered + lost" \
			"$(query $name "$sum")" "$(cat $name.taken) $(cat $name.taken)"
	done
	check_eq "$on: the stalled recorder lost samples" "$(query stalled '.lost > 0')" true
}

check_perf() {
	check_eq "$on: perf counts the same samples" "$(ask_perf far script -F tid | wc -l)" "$(query far .samples)"
	check_match "$on: perf dumps the registers" "$(ask_perf far report -D | grep -m 1 ^ibs_op_data3)" LdOp
	check_match "$on: perf mem finds the source and the function" \
		"$(ask_perf far mem report --symfs "$work" --stdio -s mem,sym)" 'Remote.*RAM.* walk'
	check_match "$on: perf c2c finds the remote loads" \
		"$(ask_perf far c2c report --stdio --stats --no-source)" 'Load Remote DRAM +: +[0-9]{2}'
	check_eq "$on: perf reads each fetch's registers" \
		"$(ask_perf fetch report -D | grep -c ^ibs_fetch_ctl)" "$(query fetch .samples)"
}

check_options() {
	check_eq "$on: fetches are recorded" "$(query fetch '.rows[0] | .local + .remote > 5')" true
	check_eq "$on: --all-ops keeps ops without an access" "$(query everything '.rows[0].no_access > 0')" true
	check_match "$on: --kernel keeps the kernel's" "$(ask_perf everything script -F ip,dso)" 'ffff.*kernel.kallsyms'
	check_eq "$on: which by default are left out" "$(ask_perf far script -F ip | grep -c ffffffff)" 0
	check_match "$on: a bad period is named" "$(cat bad-period.said)" '^status 2: .*period 100 is out of range'
	check_match "$on: --source ibs needs the module" "$(cat unloaded.said)" '^status 1: .*not loaded'
}

# perf forgets a name while its thread is still exiting.
names() {
	ask_perf "$1" script -F comm | awk '$1 !~ /^:/ { print $1 }' | sort -u
}

check_targets() {
	for source in ibs perf; do
		check_eq "$on: $source: a command's children are kept, and no one else" \
			"$(query $source-command .source) $(programs $source-command)" "$source walker-0"
		check_eq "$on: $source: they are loads and stores in user mode, from remote DRAM" \
			"$(query $source-command '.rows[] | select(.name == "walker-0") | .no_access == 0 and .remote_dram > 0') $(ask_perf $source-command script -F ip | grep -c ffffffff)" "true 0"
		check_match "$on: $source: their mmap is logged" "$(alloc-dump $source-command)" \
			" map $(sed 's/buffer 0x//; s/-.*//' $source-command.out) 4194304 "
		check_eq "$on: $source: --pid keeps that process alone" "$(names $source-pid)" load-loop
		check_eq "$on: $source: --all keeps every process but ours" \
			"$(names $source-all | grep -E 'load-loop|pmubench|walker' | xargs)" "load-loop walker-0"
	done
	check_eq "$on: nothing from before the exec is kept" "$(query launch '[.rows[].name] | join(" ")') $(ask_perf launch script --show-task-events -F comm | head -1 | grep -c 'COMM exec')" "true 1"
	check_eq "$on: without the module, fetches come through perf" "$(query perf-fetch '"\(.source) \(.samples > 0)"')" "perf true"
	check_match "$on: which is refused while the module samples" "$(cat perf-refused.said)" '^status 1: .*IBS is busy'
}

check_sharing() {
	check_match "$on: other settings are refused, naming the holder" "$(cat refused.said)" \
		"^status 1: .*pmubench-ctl \\(pid $(cat first.pid)\\)"
	check "$on: and leave no file" test ! -e refused
	check_eq "$on: equal ones share, and each follows only its own children" \
		"$(programs first) $(programs second)" "load-loop walker-0"
}

check_rights() {
	check_match "$on: an unprivileged user cannot sample" "$(cat stranger.said)" '^status 1: .*no permission'
	check_match "$on: nor can a member of the group" "$(cat member.said)" '^status 1: .*CAP_PERFMON'
	check_match "$on: Debian's default gets its fix" "$(cat paranoid.said)" 'is 3.*perf_event_paranoid=2'
	check_match "$on: CAP_PERFMON alone records from /proc" "$(cat capable.said)" '^status 0: .*from /proc'
	check_match "$on: with names and mappings" \
		"$(ask_perf capable report --symfs "$work" --stdio -s comm,sym)" 'walker-0 +\[\.\] walk'
}

# boot KERNEL CPU
boot() {
	on="$1, $2"
	cd "$root" || exit
	tests/vm/run --kernel "$1" --cpu "$2" --nodes 2 --add tests/vm/cases/record.sh --out "$work/$1" -- record.sh
	status=$?
	[ $status -ne 77 ] || skip_all "the emulated machine is unavailable"
	check_eq "$on: the machine ran" $status 0
	cd "$work/$1" || exit
	check_numa
	check_accounts
	check_perf
	check_options
	check_targets
	check_sharing
	check_rights
}

boot 6.12 zen4
# Not on 6.1, which encodes the data source in an older way.
check_eq "we decode perf's samples as Linux's driver does" "$(ibs-agree perf)" "$(ask_perf perf script -F tid | wc -l) 0"
boot 6.1 zen3
done_testing
