# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh
# shellcheck disable=SC2154,SC2086 # ring-probe sets the variables; $busy is a command

control() {
	for cpu in 0 1; do vm-msr $cpu 0xc0011033 && vm-msr $cpu 0xc0011030; done | xargs
}

idle=$(control)
sample "op" -- sh -c "taskset -c 0 $busy & taskset -c 1 $busy; wait"
check_range "both CPUs sample" "$cpus" 3 3
check_range "about one sample for each period" "$kept" 1200 6000
check_eq "nothing is dropped without a filter" "$filtered" 0
check "kernel samples and other ops are among them" test "$kernel" -gt 0 -a "$non_memory" -gt 0
check_range "the mean period is the one asked for" "$mean_period" 49750 50250
check "it is jittered, by at most a sixteenth" test "$shortest" -ge 46875 -a "$shortest" -le 48500 \
	-a "$longest" -ge 51500 -a "$longest" -le 53125
check_eq "the controls are as before" "$(control)" "$idle"

sample "filters" filter=7 follow=1 -- $busy
check_range "user memory operations are kept" "$kept" 200 2000
check_eq "and nothing else" "$kernel $non_memory $others $physical" "0 0 0 0"
sample "counting ops" flags=1 filter=1 period=100000 follow=1 -- $busy
check_range "32 million ops give 320 samples" "$kept" 300 345
sample "fetch" unit=2 period=20000 filter=1 -- $busy
check "user fetches have physical addresses" test "$kept" -gt 300 -a "$physical" -gt 300 -a "$kernel" = 0
sample "a stalled reader" stall=1 ring=32 -- $busy
check_range "loses samples, and is told" "$told_lost" 300 5000

check_fails "a group member cannot sample" 1 CAP_PERFMON member ring-probe -- true
check "CAP_PERFMON can" perfmon ring-probe -- true

turn_on --ibs op --period 10000
check_eq "--ibs alone leaves the watchdog" "$(settings)" "watchdog 1 rdpmc 1"
check_range "and the counters, to perf" "$(counts instructions:u vm-loop mix 100000 | xargs)" 800000 2000000
before=$(vm-total op-samples)
$busy
check_eq "nothing is sampled without a reader" "$(vm-total op-samples)" "$before"
check_fails "a member's plain read is refused" 1 'denied' member dd if=/dev/pmubench count=1
taskset -c 1 vm-loop mix 9000000000 &
spinner=$!
check_eq "head reads records" "$(head -c 1048576 /dev/pmubench | tee records | wc -c)" 1048576
check_match "which are op samples" "$(od -An -v -tu4 -w128 -N 1280 records | awk '$1 == 1' | wc -l)" '^10$'
check_eq "the read example prints them" "$(collect-read 20 | grep -c ' op tid=[0-9]* rip=')" 20

collect-read >first &
await samplers_are 1
check_fails "other settings are refused, naming the holder" 1 "holder $!.*busy" \
	ring-probe period=60000 -- true
eval "$(ring-probe period=10000 follow=1 filter=3 -- vm-loop mix 1000000)"
check "equal settings share, each with its own filter" \
	test "$kept" -gt 200 -a "$others" = 0 -a "$filtered" -gt 200 -a $((kept + filtered + lost)) = "$taken"
turn_off
wait $!
check_eq "disable ends the plain reader" $? 0
check_match "which saw the other process too" "$(cat first)" "op tid=$spinner "

eval "$(collect-mmap 1)"
check "the mmap example adds up" test "$loads" -gt 5 -a $((samples + filtered + lost)) = "$taken"
collect-mmap 100 &
await samplers_are 1
kill -9 $!
wait $! 2>/dev/null
check "kill -9 ends the sampling" samplers_are 0
kill $spinner
wait $spinner 2>/dev/null

perf record -q -o perf.data --no-bpf-event --synth=no -B -N -a -e ibs_op// sleep 100 &
await pidof sleep
check_fails "perf's sampling is not pushed aside" 1 'perf or another' ring-probe -- true
killall sleep
wait $! 2>/dev/null
sample "after perf" -- $busy
record ibs_op// 50000 ip $busy
check_range "and perf samples again after us" "$(wc -l <samples)" 300 5000

sample "hotplug" -- sh -c "echo 0 >/sys/devices/system/cpu/cpu1/online
	echo 1 >/sys/devices/system/cpu/cpu1/online; taskset -c 1 $busy"
check_range "a CPU that returns samples again" "$kept" 600 50000

sample "suspend" -- sh -c "$suspend && $busy"
check_range "sampling goes on after it" "$kept" 600 50000

eval "$(unshare -pf ring-probe follow=1 -- vm-loop mix 1000000)"
check "ids are those of the reader's pid namespace" test "$kept" -gt 100 -a "$others" = 0

# Each such event makes perf reschedule its pinned ones, our placeholder among them.
eval "$(ring-probe follow=1 filter=1 -- sh -c "
	perf stat -o /dev/null -a -e ibs_op/period=1000000/D true; sleep 0.1; $busy" 2>/dev/null)"
check_range "sampling outlives perf's rescheduling" "$kept" 600 50000
