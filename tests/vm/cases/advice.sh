#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Records each planted program and its fixed version. advice.t judges them on the host.
set -e
cd /out
insmod /pmubench.ko
# The kernel would mend some of the faults by itself.
echo 0 >/proc/sys/kernel/numa_balancing
for fault in serial-init moved-thread shared-table hot-node false-sharing small-pages; do
	# The others stall so long on each instruction that a short period would be throttled.
	period=500000
	[ $fault != false-sharing ] || period=50000
	pmubench-ctl record --allocs --period $period -o $fault -- planted $fault
	pmubench-ctl record --allocs --period $period -o $fault.fixed -- planted $fault fixed
done
pmubench-ctl record --ibs fetch --period 4096 -o fetch -- planted false-sharing fixed
perf record -q -B -N --no-bpf-event --synth no -a -e ibs_op// -c 500000 -d -W --phys-data -o perf -- \
	planted shared-table
cp /proc/kallsyms .
