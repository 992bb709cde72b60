# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh
# For tests that run the tool against the fake driver.
. tests/tap.sh

fake_dir=$PWD/build/fake-gpu
[ -e "$fake_dir/libcuda.so.1" ] || skip_all "the kernels and the fake driver need nvcc"
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT

# on_fake SETTINGS COMMAND...: tests/gpu/fake/config.c lists the settings.
on_fake() {
	fake_settings=$1
	shift
	rm -f "$tmp/report"
	FAKE_GPU="report=$tmp/report $fake_settings" LD_LIBRARY_PATH=$fake_dir "$@"
}

# fake SETTINGS OPTION...: runs tlb.
fake() {
	fake_settings=$1
	shift
	on_fake "$fake_settings" build/pmubench-ctl tlb "$@"
}

# bench SETTINGS OPTION..., isolate SETTINGS OPTION...: with a small L2, and so small workloads.
bench() {
	fake_settings=$1
	shift
	on_fake "l2=2K $fake_settings" build/pmubench-ctl gpu-bench -i 2 "$@"
}

isolate() {
	fake_settings=$1
	shift
	on_fake "l2=2K $fake_settings" build/pmubench-ctl gpu-isolate -i 2 "$@"
}

# out FILTER: from the JSON in $tmp/out.
out() {
	jq -cr "$1" "$tmp/out"
}

# report FILTER: from the fake's account of the last run.
report() {
	jq -cr "$1" "$tmp/report"
}

# check_clean NAME: the last run leaked nothing, and broke no rule of the API.
check_clean() {
	check_eq "$1: no leak, no broken rule" "$(report '[.leaks] + .violations')" '[0]'
}

# levels FILE: prints "ENTRIESxBYTES ..." from an answer in JSON.
levels() {
	jq -r '[.levels[] | "\(.entries)x\(.entry_bytes)"] | join(" ")' "$1"
}

# fail_once FUNCTION NUMBER SETTINGS COMMAND...: prints what was wrong, if that call's failure was
# not handled well.
fail_once() {
	function=$1 number=$2 settings=$3
	shift 3
	on_fake "$settings fail=$function fail_at=$number" "$@" >/dev/null 2>"$tmp/err"
	status=$?
	case $function in
	nvml*) [ $status -eq 0 ] ;;
	*) [ $status -eq 1 ] && grep -q "$function failed" "$tmp/err" ;;
	esac && grep -q '"violations":\[\].*"leaks":0,' "$tmp/report" ||
		echo "$function #$number: status $status, $(cat "$tmp/err") $(report '[.leaks] + .violations')"
}

# check_each_failure SETTINGS COMMAND...: fails, in turn, the first call from each distinct stack
# and the last call of each function.
check_each_failure() {
	settings=$1
	shift
	on_fake "$settings paths=1" "$@" >/dev/null 2>&1
	report '.paths + (.calls | to_entries | map([.key, .value])) | unique[] | join(" ")' >"$tmp/calls"
	check_range "$*: $(wc -l <"$tmp/calls") calls to fail" "$(wc -l <"$tmp/calls")" 30 1000
	check_eq "$*: each failure is named, and leaks nothing" "$(
		while read -r name call; do
			fail_once "$name" "$call" "$settings" "$@"
		done <"$tmp/calls"
	)" ''
}
