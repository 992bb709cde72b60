# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh
# IBS's registers by hand. The lost-nmi=1 knob keeps Linux out of it. $caps are the capabilities.

op_ctl=0xc0011033 fetch_ctl=0xc0011030 enable=$((1 << 17))

has() {
	[ $((0x${caps:?} >> $1 & 1)) = 1 ]
}

# needs_cap BIT NAME MSR VALUE
needs_cap() {
	if has "$1"; then
		accepts "$2 exists" "$3" "$4"
	else
		faults "$2 faults" "$3" "$4"
	fi
}

# sample CONTROL COMMAND...: arms op sampling on CPU 0 and runs the command there.
sample() {
	vm-msr 0 $op_ctl "$1"
	shift
	taskset -c 0 "$@"
}

check_eq "the control register names LVT entry 0" "$(vm-msr 0 0xc001103a)" 0x100
faults "a reserved bit of the op control faults" $op_ctl $((1 << 27))
faults "a reserved bit of the fetch control faults" $fetch_ctl $((1 << 62))
needs_cap 10 "the fourth data register" 0xc001103d 0
needs_cap 11 "the L3-miss filter" $op_ctl $((1 << 16))
needs_cap 12 "the latency filter" $op_ctl $((1 << 59))
needs_cap 13 "the second control register" 0xc001103e 0

before="$(vm-total op-samples) $(nmis)"
sample $((enable | 0x100)) vm-loop mix 10000
check_eq "a lost NMI leaves En and Val set" "$(bits $op_ctl 18 17)" 3
check_eq "and sampling stuck after one sample" "$(($(vm-total op-samples) - 1)) $(nmis)" "$before"

for _ in $(seq 20); do
	sample $((enable | 1 << 19 | 0x100)) true
	[ "$(vm-msr 0 0xc0011037)" != 0x0 ] || break
done
check_eq "some op has no valid address" "$(bits 0xc0011037 18 17)" 0
check "and junk in its place" test "$(vm-msr 0 0xc0011038)" != 0x0

if has 11; then
	sample $((enable | 1 << 16 | 0x100)) vm-loop scan 1
	check_eq "the L3-miss filter passes a miss" "$(bits $op_ctl 18 18) $(bits 0xc0011037 20 20)" "1 1"
fi
if has 12; then
	vm-msr 0 0xc0011037 0
	# Bit 63 is beyond the shell's arithmetic.
	sample 0x8800000000020100 vm-loop scan 1
	check "a threshold of 256 cycles drops local DRAM" test "$(bits 0xc0011037 47 32)" != 200
	sample 0x8000000000020100 vm-loop scan 1
	# Now and then the load that it catches is the kernel's, from a device.
	check_range "one of 128 passes it" "$(bits 0xc0011037 47 32)" 200 600
fi
if has 13; then
	vm-msr 0 0xc001103e 1
	sample $((enable | 0x100)) vm-loop mix 10000
	check_eq "the disable bit holds sampling back" "$(bits $op_ctl 18 17)" 1
	vm-msr 0 0xc001103e 0
	check_eq "and clearing it starts sampling" "$(bits $op_ctl 18 17)" 3
fi
vm-msr 0 $op_ctl 0

# A period of 0xffff0 fetches outlasts the commands that read the count back.
vm-msr 0 $fetch_ctl $((1 << 48 | 0xffff))
taskset -c 0 vm-loop mix 400000
vm-msr 0 $fetch_ctl $((1 << 48 | 0xffff))
check_eq "rewriting the fetch count with En set ${fetch_rewrite:?}" \
	"$([ "$(bits $fetch_ctl 49 49)" = 1 ] && echo fails || echo works)" "$fetch_rewrite"
vm-msr 0 $fetch_ctl 0
