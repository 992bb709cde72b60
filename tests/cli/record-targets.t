#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# record of a running process, of the whole machine, for a time, and under mpirun.
# shellcheck disable=SC2016 # other shells expand these
. tests/tap.sh
PATH=$PWD/build:$PWD/build/workloads:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit

record() {
	pmubench-ctl record --source faults "$@"
}

# query JQ-FILTER REPORT-ARGUMENT...
query() {
	filter=$1
	shift
	pmubench-ctl report threads --format json "$@" 2>/dev/null | jq -r "$filter"
}

record -o probe true 2>log || skip_all "$(cat log)"

# Its thread exists before the recording, and touches 1,024 new pages for each line that it reads.
mkfifo ask answer
/usr/bin/python3 -uc '
import mmap, sys, threading
pages = mmap.mmap(-1, 4 << 20, mmap.MAP_PRIVATE)
pages.madvise(mmap.MADV_NOHUGEPAGE)
def serve():
    print(threading.get_native_id())
    for _ in sys.stdin:
        pages.madvise(mmap.MADV_DONTNEED)
        pages[::4096] = bytes(1024)
        print("done")
threading.Thread(target=serve).start()' <ask >answer &
server=$!
exec 3>ask 4<answer
read -r thread <&4
touches=".rows[] | select(.tid == $thread) | \"\(.name) \(.samples / 128 | floor)\""
request='echo >&3; read -r _ <&4'

record --pid $server -o attached -- sh -c "$request" 2>log
check_eq "--pid finds a thread that was there, and its name" "$(query "$touches" attached)" "python3 8"
check_eq "and nothing of the command that timed it" "$(query '[.rows[].pid] | unique[]' attached)" $server
check_match "perf knows its mappings" "$(perf script -i attached -F ip,dso | head -1)" 'python3|libc'
check_fails "a thread's id is explained" 2 'is a thread' record --pid "$thread"
check_fails "so is a process that is not there" 2 'no process 4194304' record --pid 4194304
check_fails "and a word" 2 "pid 'self'" record --pid self

if record --all -o machine -- sh -c "echo \$PPID >recorder; $request" 2>log; then
	check_eq "--all finds it too" "$(query "$touches" machine)" "python3 8"
	check_eq "with the command, but neither us nor the command before its exec" \
		"$(perf script -i machine -F pid | grep -cw "$(cat recorder)") $(query 'any(.rows[]; .name == "sh")' machine)" "0 true"
else
	check_match "--all says what it needs" "$(cat log)" 'perf_event'
fi

check "--duration ends a recording" record --pid $server --duration 200ms -o timed
check_range "after that time" \
	"$(query '.recordings[0] | (.statistics.end_ns - .settings.start_ns) / 1e6 | floor' timed)" 200 10000
check "and its command" timeout 20 pmubench-ctl record --source faults --duration 0.1 -o short -- sleep 60
check_fails "it cannot be 0" 2 'no time' record --duration 0 true

# attach FILE: starts a recorder, and waits until it has begun
attach() {
	pmubench-ctl record --source faults --pid $server -o "$1" 2>log 3>&- &
	recorder=$!
	until [ -s "$1" ] || ! kill -0 $recorder; do sleep 0.05; done
	eval "$request"
}
attach open
check_fails "a file that is being recorded is not replaced" 2 'another recorder' record --force -o open true
kill $recorder
wait $recorder
check_eq "a signal ends it whole, and the process lives" \
	"$? $(query '.recordings[0].complete' open) $(query "$touches" open) $(kill -0 $server && echo lives)" "130 true python3 8 lives"
attach last
exec 3>&-
wait $recorder
check_eq "so does the end of the process" "$? $(query '.recordings[0].complete' last)" "0 true"

pid=$(record -o '%h-%p-100%%' -- sh -c 'echo $$' 2>log)
check "%h, %p and %% are filled in" test -f "$(uname -n)-$pid-100%"
check_fails "%r needs a rank" 2 'mpirun or srun' record -o %r true
check_fails "another letter is refused" 2 'after % comes' record -o a%x true
check_fails "as is none" 2 'after % comes' record -o a% true
SLURM_PROCID=12 pmubench-ctl record --source faults -o slurm.%r true 2>log
check "Slurm's rank is known" test -f slurm.12

launch() {
	mpirun --allow-run-as-root --oversubscribe -n 3 pmubench-ctl record --source faults "$@"
}
if command -v mpirun >log; then
	launch --allocs -o rank.%r -- numa-walk 8 1 0 >log 2>&1
	check_eq "each rank of mpirun has its file" "$? $(echo rank.*)" "0 rank.0 rank.1 rank.2"
	check_eq "and report merges them" "$(query '[.rows[] | select(.samples > 2048)] | length' rank.*)" 3
	launch true >log 2>&1
	check_eq "without -o too" "$(echo pmubench.*)" "pmubench.0.data pmubench.1.data pmubench.2.data"
else
	skip "mpirun" "Open MPI is not installed"
fi
check_fails "ranks do not replace each other's file" 2 'put %r' \
	env OMPI_COMM_WORLD_SIZE=2 pmubench-ctl record --force -o probe true
done_testing
