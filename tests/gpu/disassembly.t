#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What ptxas made of the timed loads and the workloads, for each architecture in the fatbin.
. tests/gpu/lib.sh
# shellcheck source=/dev/null
. "$fake_dir/paths"

PATH=$PATH:$CUDA_HOME/bin:$CUDA_TOOLS/bin
fatbin=build/kernels/all.fatbin
for program in cuobjdump nvdisasm; do
	command -v $program >/dev/null || skip_all "no $program: try make cuda-tools"
done

# sass KERNEL: from the listing of the current architecture.
sass() {
	awk -v kernel="$1" '$1 == "Function" { wanted = $3 == kernel } wanted' "$tmp/sass"
}

# Prints a word for each stretch between two readings of the clock: "timed" if it holds an uncached
# load, then a store of that value to shared memory, and no other access, branch or 32-bit clock.
windows() {
	sass "$1" | awk '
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

# Prints the kinds of global access in a kernel, with their widths.
accesses() {
	sass "$1" |
		grep -oE ' (LD|ST|ATOM|RED)G?\.[A-Z0-9.]*' | sed -E 's/\.(E|SYS|STRONG|GPU)\>//g' | sort -u | xargs
}

architectures=$(cuobjdump -lelf "$fatbin" | grep -o 'sm_[0-9]*' | sort -u)
check_match "there are cubins" "$architectures" '^sm_'
check_match "and PTX for later cards" "$(cuobjdump -lptx "$fatbin")" '\.ptx'
for sm in $architectures; do
	cuobjdump -sass -arch "$sm" "$fatbin" >"$tmp/sass" 2>/dev/null
	check_eq "$sm: both loads of a pair are timed" "$(windows tlb_pairs)" 'timed timed'
	check_eq "$sm: so they are in the sharing test" "$(windows tlb_sharing)" 'timed timed'
	check_eq "$sm: the raw load is timed" "$(windows tlb_raw)" timed
	# The narrow load is that of the pages' bits, and the narrow store that of a product.
	for kernel in vector_add network_step flux_stencil; do
		check_eq "$sm: $kernel moves 16 bytes at a time" "$(accesses $kernel)" 'LDG.128 LDG.CONSTANT STG.128'
	done
	check_match "$sm: so does scalar_product" "$(accesses scalar_product)" '^LDG.128 LDG.CONSTANT STG?$'
	check_match "$sm: the probe of sides waits for its atomics" "$(accesses survey_sides)" '^ATOMG.ADD [^R]*$'
done

cuobjdump -res-usage "$fatbin" 2>/dev/null | grep REG: >"$tmp/usage"
check_range "kernels whose registers are listed" "$(wc -l <"$tmp/usage")" 5 1000
check_eq "none of them spills" "$(grep -v 'STACK:0 .* LOCAL:0 ' "$tmp/usage")" ''

done_testing
