#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What ptxas made of the timed loads, for each architecture in the fatbin.
. tests/gpu/lib.sh
# shellcheck source=/dev/null
. "$fake_dir/paths"

PATH=$PATH:$CUDA_HOME/bin:$CUDA_TOOLS/bin
fatbin=build/kernels/all.fatbin
for program in cuobjdump nvdisasm; do
	command -v $program >/dev/null || skip_all "no $program: try make cuda-tools"
done

# Prints a word for each stretch between two readings of the clock: "timed" if it holds an uncached
# load, then a store of that value to shared memory, and no other access, branch or 32-bit clock.
windows() {
	cuobjdump -sass -arch "$1" -fun "$2" "$fatbin" 2>/dev/null | awk '
		!/^[ \t]*\/\*[0-9a-f]+\*\// { next }
		{ gsub(/\/\*[^*]*\*\/|\.reuse|[,;]/, " ") }
		/SR_CLOCK/ {
			seen = seen ($1 ~ /^CS2U?R$/ ? "clock " : "narrow ")
			if (open)
				print seen == "clock load store clock " ? "timed" : seen
			seen = (open = !open) ? seen : ""
			next
		}
		!open { next }
		$1 ~ /^LDG\.E\.64\.STRONG\.GPU$/ { seen = seen "load "; value = $2; next }
		$1 == "STS.64" && $3 == value { seen = seen "store "; next }
		$1 ~ /^(@|LD[GSL]?(\.|$)|ST|ATOM|RED|BRA|CALL)/ { seen = seen $1 " " }' | xargs
}

architectures=$(cuobjdump -lelf "$fatbin" | grep -o 'sm_[0-9]*' | sort -u)
check_match "there are cubins" "$architectures" '^sm_'
check_match "and PTX for later cards" "$(cuobjdump -lptx "$fatbin")" '\.ptx'
for sm in $architectures; do
	check_eq "$sm: both loads of a pair are timed" "$(windows "$sm" tlb_pairs)" 'timed timed'
	check_eq "$sm: so they are in the sharing test" "$(windows "$sm" tlb_sharing)" 'timed timed'
	check_eq "$sm: the raw load is timed" "$(windows "$sm" tlb_raw)" timed
done

cuobjdump -res-usage "$fatbin" 2>/dev/null | grep REG: >"$tmp/usage"
check_range "kernels whose registers are listed" "$(wc -l <"$tmp/usage")" 5 1000
check_eq "none of them spills" "$(grep -v 'STACK:0 .* LOCAL:0 ' "$tmp/usage")" ''

done_testing
