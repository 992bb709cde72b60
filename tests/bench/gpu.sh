#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# gpu-bench: on a card, beside the driver's copy; on the fake driver, the work of setting up.
set -eu
tool=build/pmubench-ctl
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT

# rate OPTION...: in GB/s.
rate() {
	$tool gpu-bench -k -i 200 --format json "$@" | jq .gb_per_s
}

echo "gpu-bench: bandwidth on this machine's card"
if copy=$(rate copy 2>"$tmp/err") && [ -n "$copy" ]; then
	for workload in vector-add scalar-product; do
		echo "$workload $copy $(rate $workload) $(rate $workload --colouring compute) $(rate $workload -c 0)"
	done | awk '{ printf "  %-15s %.0f GB/s, %.0f%% of a copy (target: 85); in a colour %.0f, with its memory %.0f\n",
		$1, $3, 100 * $3 / $2, $4, $5 }'
else
	echo "  skipped: $(cat "$tmp/err")"
fi

# counted FILTER OPTION...: from the account of a fake card with an H100's 132 SMs.
counted() {
	filter=$1
	shift
	LD_LIBRARY_PATH=build/fake-gpu FAKE_GPU="sms=132 l2=2K report=$tmp/report" \
		$tool gpu-bench vector-add -k "$@" >/dev/null
	jq "$filter" "$tmp/report"
}

echo "gpu-bench: atomics to find the sides of L2, counted in the fake driver"
if [ -e build/fake-gpu/libcuda.so.1 ]; then
	for size in 256M 1G 4G; do
		echo "  a colour of $size: $(counted .sides.touches -i 1 -c 0 -m $size)"
	done
else
	echo "  skipped: the fake driver needs nvcc"
fi
