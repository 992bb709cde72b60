#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Makes recordings on two nodes. record.t judges them on the host, where jq and perf are quick.
cd /out || exit
chmod 777 .

# run NAME COMMAND...: keeps its output, its status and how many op samples the model took.
run() {
	name=$1
	shift
	before=$(vm-total op-samples)
	"$@" >"$name.out" 2>"$name.err"
	echo "status $?: $(cat "$name.err")" >"$name.said"
	echo $(($(vm-total op-samples) - before)) >"$name.taken"
}

# record NAME ARGUMENT...
record() {
	name=$1
	shift
	run "$name" pmubench-ctl record --period 20000 -o "$name" "$@"
}

nobody='setpriv --reuid 65534 --regid 65534'

# targets SOURCE: beside a process that is not ours to record, and then of that one
targets() {
	taskset 2 load-loop 1000000 &
	load=$!
	# At a short period, perf's handler leaves the emulated CPUs no time.
	source=$1
	set -- --source "$1" --period 200000
	record "$source-command" "$@" --allocs -- numactl -N0 -m1 sh -c 'numa-walk 4 1 0.3; true'
	record "$source-pid" "$@" --pid $load -- numa-walk 1 1 0.2
	record "$source-all" "$@" --all -- numa-walk 1 1 0.2
	kill $load
}

record unloaded --source ibs true
targets perf
record perf-fetch --ibs fetch --period 50000 -- numa-walk 1 1 0.2
insmod /pmubench.ko
chgrp pmubench /dev/pmubench

targets ibs
record launch --all-ops --kernel --period 4096 -- true
record far -- numactl -N0 -m1 numa-walk 16 2 0.2
record near -- numactl -N0 -m0 numa-walk 16 2 0.2
record faults --source faults --period 1 -- numactl -N1 -m0 numa-walk 4 1 0
record fetch --ibs fetch -- numa-walk 4 1 0.2
record everything --all-ops --kernel -- numa-walk 4 1 0
record bad-period --period 100 --force -o far true
# shellcheck disable=SC2016 # the command stops its recorder
record stalled --period 4096 -- taskset 1 sh -c 'kill -STOP $PPID; load-loop 24; kill -CONT $PPID'

mkfifo /tmp/started /tmp/finish
pmubench-ctl record --period 20000 -o first -- \
	sh -c 'load-loop 1; echo >/tmp/started; read -r _ </tmp/finish' 2>first.err &
echo $! >first.pid
read -r _ </tmp/started
record refused --period 30000 true
record perf-refused --source perf true
record second -- sh -c 'numa-walk 4 1 0.2; true'
echo >/tmp/finish
wait

# shellcheck disable=SC2086 # a command and its options
{
	run stranger $nobody --clear-groups pmubench-ctl record --source ibs true
	run member $nobody --groups 900 pmubench-ctl record --source ibs true
	run paranoid $nobody --clear-groups pmubench-ctl record true
	run capable $nobody --groups 900 --inh-caps +perfmon --ambient-caps +perfmon \
		pmubench-ctl record --period 20000 -o capable -- numa-walk 4 1 0.3
}

run perf perf record -B -N --no-bpf-event --synth no -a -e ibs_op// -c 50000 -d -W -R -o perf -- \
	numactl -N0 -i all numa-walk 16 2 0.2
