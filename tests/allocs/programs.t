#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Real programs under record --allocs: the same output as without it, and objects that make sense.
. tests/tap.sh
root=$PWD
PATH=$root/build:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit

record() {
	pmubench-ctl record --source faults --allocs --force "$@"
}

# behaves NAME COMMAND...
behaves() {
	name=$1
	shift
	check_eq "$name behaves as without the tracker" "$(record -- "$@" 2>log; echo $?) $(grep -c missing log)" "$("$@"; echo $?) 0"
}

top() {
	pmubench-ctl report objects --format json 2>log | jq -r '.rows[0] | "\(.name) \(.samples)"'
}

record true 2>log || skip_all "$(cat log)"

cat >job.py <<'END'
import hashlib, multiprocessing, subprocess, threading

def digest(seed):
    return hashlib.sha256(bytes([seed]) * 100000).hexdigest()

results = []
threads = [threading.Thread(target=lambda i=i: results.append(digest(i))) for i in range(4)]
[thread.start() for thread in threads]
[thread.join() for thread in threads]
with multiprocessing.Pool(2) as pool:
    print(sorted(results) == sorted(pool.map(digest, range(4))), sorted(results))
print(subprocess.check_output(["echo", "child"]))
big = bytearray(b"x") * (64 << 20)
END
behaves "python3, with threads, fork and exec," /usr/bin/python3 job.py
check_match "its large array is the first object" "$(top)" '^PyByteArray_'

cc -O2 -g -fopenmp -o stencil "$root/tests/allocs/stencil.c"
export OMP_NUM_THREADS=4 OMP_WAIT_POLICY=passive
behaves "an OpenMP program" ./stencil
line=$(grep -n 'grid = ' "$root/tests/allocs/stencil.c" | cut -d : -f 1)
check_match "its grid is named by its line" "$(top)" "main.*stencil.c:$line"
done_testing
