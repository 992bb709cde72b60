#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Places a running process whose thread is on node 0 and whose memory is on node 1.
cd /out || exit
insmod /pmubench.ko

# run NAME ARGUMENT...
run() {
	name=$1
	shift
	pmubench-ctl "$@" >"$name.out" 2>"$name.err"
	echo "status $?: $(cat "$name.err")" >"$name.said"
}

record() {
	pmubench-ctl record --period 20000 --duration 0.5 -o "$@" 2>log
}

start() {
	numactl -N0 -m1 numa-walk 8 1 600 >log &
	pid=$!
	until grep -qs walker /proc/$pid/task/*/comm; do sleep 0.1; done
	record "$1-before" --pid $pid
}

start bound
run plan place bound-before --format json
run table place bound-before
record bound-planned --pid $pid
run bound place bound-before --apply --format json
record bound-after --pid $pid
record faults --pid $pid --source faults --period 1
run faults place faults
record machine --all
run machine place machine --apply
kill $pid
wait
run ended place bound-before --apply

start free
taskset -ap 3 $pid >log
chmod 644 free-before
setpriv --reuid 65534 pmubench-ctl place free-before --apply 2>stranger.said
run free place free-before --apply --format json
record free-after --pid $pid
