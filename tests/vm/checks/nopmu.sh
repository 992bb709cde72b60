# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh
# The nopmu profile, and the totals, which need no PMU.

check_match "Linux finds a guest without a PMU" "$(dmesg)" 'PMU not available due to virtualization'
faults "there are no counters" 0xc0010200

# totals_of NAMES COMMAND...
totals_of() {
	names=$1
	shift
	# shellcheck disable=SC2086 # one word for each name
	echo "$(vm-total $names) $("$@" >/dev/null && vm-total $names)" |
		awk '{ print $3 - $1, $4 - $2 }'
}

read -r all kernel <<-END
	$(totals_of 'instructions kernel-instructions' vm-loop mix 10000000)
END
check_range "the totals hold a loop's instructions" $((all - kernel)) 80000000 81000000
read -r reads _ <<-END
	$(totals_of 'msr-reads msr-writes' dd if=/dev/cpu/0/msr bs=8 skip=2 count=5000 status=none)
END
check_range "MSR reads" "$reads" 5000 5200
# TSC_AUX is harmless to write.
read -r _ writes <<-END
	$(totals_of 'msr-reads msr-writes' sh -c 'seq 20 | xargs -n 1 vm-msr 0 0xc0000103')
END
check_range "and MSR writes" "$writes" 20 40
check "anyone can read them" setpriv --reuid 65534 --inh-caps -all vm-total instructions
