# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh
# Helpers for the checks of the model, which run in the guest.

# shellcheck source=tests/tap.sh
. tap.sh
insmod /msr.ko
# perf's limits on the cost of sampling would make it skip samples under emulation.
echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
# Parsing the kernel's symbols would take perf a billion instructions, each time that it runs.
grep -m 1 ' _text$' /proc/kallsyms >kallsyms
mount --bind kallsyms /proc/kallsyms

# accepts NAME MSR VALUE
accepts() {
	check "$1" vm-msr 0 "$2" "$3"
}

# faults NAME MSR [VALUE]
faults() {
	name=$1
	shift
	check_fails "$name" 1 'Input/output error' vm-msr 0 "$@"
}

# bits MSR HIGH LOW: that field of CPU 0's register, in decimal.
bits() {
	echo $(($(vm-msr 0 "$1") >> $3 & ((1 << ($2 - $3 + 1)) - 1)))
}

# rdpmc_faults NAME INDEX
rdpmc_faults() {
	check_fails "$1" 139 'Segmentation fault' sh -c "taskset -c 0 vm-rdpmc $2 || exit"
}

watchdog_off() {
	echo 0 >/proc/sys/kernel/nmi_watchdog
}

# NMIs that CPU 0 has taken.
nmis() {
	awk '$1 == "NMI:" { print $2 }' /proc/interrupts
}

# counts EVENTS COMMAND...
counts() {
	events=$1
	shift
	perf stat -x , -o counts -e "$events" -- "$@" >/dev/null
	awk -F , '/^[^#]/ { printf "%s ", $1 }' counts
}

# growth EVENTS KIND LOW HIGH: how much more vm-loop counts for HIGH than for LOW.
# Its start-up cancels out, given the same addresses and arguments of the same length.
growth() {
	echo 0 >/proc/sys/kernel/randomize_va_space
	{ counts "$1" vm-loop "$2" "$3" && counts "$1" vm-loop "$2" "$4"; } |
		awk '{ n = NF / 2; for (i = 1; i <= n; i++) printf "%s%d", (i > 1 ? " " : ""), $(i + n) - $i }'
}

# record EVENT PERIOD FIELDS COMMAND...: samples CPU 0 into the file "samples", a line each.
record() {
	event=$1 period=$2 fields=$3
	shift 3
	perf record -q -o perf.data --no-bpf-event --synth=no -B -N -m 256 -C 0 -e "$event" \
		-c "$period" -d --phys-data -W -- taskset -c 0 "$@" >printed
	perf script -f -i perf.data -F "$fields" >samples
}

# percent PATTERN: the share of the lines on stdin that match; -1 if they are too few to judge.
percent() {
	awk -v pattern="$1" '$0 ~ pattern { n++ } END { print (NR < 20 ? -1 : int(100 * n / NR)) }'
}

# Of samples that start with the data address, the loads from vm-loop's buffer.
buffer_loads() {
	grep -E '^ *10[0-9a-f]{6} .*OP LOAD' samples
}
