# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh
# For tests that run the tool against the fake driver.
. tests/tap.sh

fake_dir=$PWD/build/fake-gpu
[ -e "$fake_dir/libcuda.so.1" ] || skip_all "the kernels and the fake driver need nvcc"
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT

# fake SETTINGS OPTION...: runs tlb. tests/gpu/fake/config.c lists the settings.
fake() {
	fake_settings=$1
	shift
	rm -f "$tmp/report"
	FAKE_GPU="report=$tmp/report $fake_settings" LD_LIBRARY_PATH=$fake_dir \
		build/pmubench-ctl tlb "$@"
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
