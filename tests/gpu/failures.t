#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Missing drivers, broken drivers, and each call failing in turn.
# shellcheck disable=SC2016 # jq's variables
. tests/gpu/lib.sh
# shellcheck source=/dev/null
. "$fake_dir/paths"

check_fails "no device" 1 'finds no GPU.*--device cpu' fake devices=0 --device gpu
check_fails "a broken driver is an error, not a reason to measure the CPU" 1 'cuInit failed' fake init=803
if grep -qs 0x10de /sys/bus/pci/devices/*/vendor; then
	skip "a driver without a card leaves the CPU as the default" "this machine has a card"
else
	check_match "a driver without a card leaves the CPU as the default" \
		"$(fake devices=0 2>/dev/null)" '4 KiB pages'
fi
check_fails "a card that is not there" 2 'no GPU 3: the driver finds 1' fake '' --device gpu:3
check_fails "kernels that do not load" 1 'sm_90 .* CUDA [0-9]+\.[0-9].*fake log' fake fail=cuLibraryGetModule
check_fails "a wait has a deadline" 1 'did not finish within 5' fake hang=1
check_eq "after which nothing waits for the card" "$(report .violations)" '[]'

mkdir "$tmp/stub"
if ln -s "$CUDA_HOME/lib64/stubs/libcuda.so" "$tmp/stub/libcuda.so.1" && [ -e "$tmp/stub/libcuda.so.1" ]; then
	check_fails "NVIDIA's stub has every name that we look up" 1 "only the toolkit's stub" \
		env LD_LIBRARY_PATH="$tmp/stub" build/pmubench-ctl tlb --device gpu
else
	skip "NVIDIA's stub" "this toolkit has none"
fi
if [ -e "$CUDA_HOME/include/nvml.h" ] || [ -e "$CUDA_TOOLS/targets/x86_64-linux/include/nvml.h" ]; then
	check_eq "our NVML declarations agree with nvml.h" "$(fake "" -y 8 >/dev/null; report .real_nvml)" true
else
	skip "our NVML declarations agree with nvml.h" "no nvml.h: try make cuda-tools"
fi

fail_each() {
	check_each_failure 'level=8:2M:20 sms=2' build/pmubench-ctl tlb --device gpu "$@"
}

fail_each -y 96 --sharing
fail_each --raw -y 4 -s 2048 -m pinned
fail_each --raw -y 4 -s 2048 -m unified
if fake '' --raw -y 4 -m numa-pinned >/dev/null 2>"$tmp/err" || ! grep -q 'not available' "$tmp/err"; then
	fail_each --raw -y 4 -s 2048 -m numa-pinned
else
	skip "failures with numa-pinned memory" "$(cat "$tmp/err")"
fi

fake 'fail=cuLaunchKernel fail_at=30' --save "$tmp/points.csv" 2>/dev/null
check_range "a sweep that fails midway keeps its points" "$(wc -l <"$tmp/points.csv")" 20 1000

done_testing
