#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The portable folder and its check of a card, on the fake driver.
. tests/gpu/lib.sh

scripts/portable build/pmubench-ctl "$tmp/a folder" build/examples/gpu/colour build/examples/gpu/saxpy.ptx
export LD_LIBRARY_PATH="$fake_dir"

LD_DEBUG=libs LD_DEBUG_OUTPUT=$tmp/loaded FAKE_GPU=level=16:2M:20 \
	"$tmp/a folder/pmubench-ctl" tlb -y 128 --format json >"$tmp/out"
check_eq "the folder's tool works" "$(levels "$tmp/out")" 16x2097152
check_eq "with no library from outside but the driver" "$(
	sed -n '/calling init: .*a folder/,$s/.*calling init: //p' "$(grep -l 'init: .*a folder' "$tmp"/loaded.*)" |
		grep -vF "$tmp/a folder/"
)" "$fake_dir/libcuda.so.1"

FAKE_GPU='level=16:2M:20 memory=2G l2=2K sms=16' "$tmp/a folder/gpu-check" "$tmp/results" >"$tmp/out"
check_eq "gpu-check passes" "$? $(grep -c FAILED "$tmp/out")" '0 0'
check_match "it skips what the card cannot do" "$(cat "$tmp/results/summary.txt")" '^system +skipped'
check_eq "it judges the four targets" "$(grep -c ': met$' "$tmp/results/summary.txt")" 4
check_match "by what was measured" "$(cat "$tmp/results/summary.txt")" "vector-add, of a copy's: 100.0%"
check_eq "it keeps the points" \
	"$(build/pmubench-ctl tlb --analyze "$tmp/results/aliased.csv" --format json | levels -)" 16x2097152
FAKE_GPU=init=803 "$tmp/a folder/gpu-check" "$tmp/broken" >"$tmp/out"
check_eq "it stops at a broken driver" "$? $(grep -vc '^card' "$tmp/broken/summary.txt")" '1 1'

# A stand-in for the tool, which ends one step as timeout(1) would report it.
mkdir "$tmp/stand-in"
cp scripts/gpu-check "$tmp/stand-in"
cat >"$tmp/stand-in/pmubench-ctl" <<'END'
#!/bin/sh
case $* in *' pinned '*) exit "$PINNED_STATUS" ;; esac
END
chmod +x "$tmp/stand-in/pmubench-ctl"
cp "$tmp/stand-in/pmubench-ctl" "$tmp/stand-in/colour"
PINNED_STATUS=124 "$tmp/stand-in/gpu-check" "$tmp/slow" >"$tmp/out"
check_eq "a slow step fails, and the rest still run" \
	"$? $(grep -cE '^(pinned +FAILED|isolate +ok)' "$tmp/slow/summary.txt")" '1 2'
PINNED_STATUS=137 "$tmp/stand-in/gpu-check" "$tmp/stuck" >"$tmp/out"
check_match "one that had to be killed is the last" "$(tail -n 1 "$tmp/stuck/summary.txt")" '^pinned .* stuck'

done_testing
