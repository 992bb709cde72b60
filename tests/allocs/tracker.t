#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# record --allocs on this machine: what the log holds, and that programs run as they do without it.
. tests/tap.sh
root=$PWD
PATH=$root/build:$root/build/workloads:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
cd "$work" || exit

record() {
	pmubench-ctl record --source faults --allocs --force "$@"
}

# agrees NAME COMMAND...: each line that the zoo expects is in the log once, and in its order.
agrees() {
	name=$1
	shift
	record -- "$@" >expected 2>log
	status=$?
	alloc-dump pmubench.data 2>log | sed -E 's/^([0-9]+ [0-9]+ (block|map|remap|name) \S+ \S+) \S+/\1/' >logged
	check_eq "$name" "$status $(($(wc -l <expected) > 80)) $(diff --minimal expected logged | grep '^<')" "0 1 "
}

blocks() {
	alloc-dump pmubench.data 2>log | grep -cE ' block \S+ 10(0[0-9]|1[0-5]) '
}

record true 2>log || skip_all "$(cat log)"

c++ -std=c++17 -O2 -fomit-frame-pointer -fno-builtin -fPIC -I"$root/include" -c "$root/tests/allocs/zoo.cc"
c++ -o zoo zoo.o "$root/build/libpmubench.a" -pthread -ldl
c++ -shared -o zoo.so zoo.o "$root/build/libpmubench.a" -pthread -ldl
check "the zoo runs without the tracker" ./zoo
agrees "every kind of call is logged with its stack, across threads, fork, kill and exec" ./zoo
check_eq "new is logged once" "$(grep -c ' block \S* 201 ' logged)" 3
check_eq "a realloc that fails frees nothing" "$(grep -A2 -m1 ' block \S* 108 ' logged | grep -c free)" 1
check_match "perf still reads the file" "$(perf report --stdio -i pmubench.data -s comm 2>&1)" '% +zoo'
check_eq "and finds the same samples" "$(perf script -i pmubench.data -F tid | wc -l)" \
	"$(pmubench-ctl report threads --format json 2>log | jq .samples)"
agrees "C++ that a C program loads" /usr/bin/python3 -c 'import ctypes; ctypes.CDLL("./zoo.so").zoo(2, 0); ctypes.CDLL("./zoo.so").zoo(2, 0)'

export LD_PRELOAD=libjemalloc.so.2
cc -o usable -x c - <<-END
	#include <malloc.h>
	int main(void) { return malloc_usable_size(malloc(1000)) != 1024; }
END
check_eq "calls are passed on to jemalloc, which rounds up" "$(record ./usable 2>log && blocks)" 1
agrees "whose new never calls malloc" ./zoo
unset LD_PRELOAD
cc -pthread -fsanitize=address -o sanitized "$root/tests/workloads/alloc-churn.c"
check_eq "and to AddressSanitizer" "$(record ./sanitized 100 2>log && blocks)" 100

record -- alloc-churn 50000 4 2>log
check_eq "threads that free each other's blocks lose none" "$(blocks)" 200000
check_eq "and no two lives of an address overlap" "$(cat log)" ""
record -- alloc-churn 1 100 100 2>log
check_eq "nor do 10,000 short threads" "$(blocks)" 10000

# shellcheck disable=SC2016 # the commands signal their recorder
{
	record -- sh -c 'kill -STOP $PPID; (sleep 0.5; kill -CONT $PPID) & alloc-churn 1200000' 2>log
	check_eq "a stalled recorder is waited for" "$(blocks)" 1200000
	check_eq "a killed one is not" \
		"$(record -- sh -c 'alloc-churn 1000; sleep 0.3; kill -KILL $PPID; timeout 20 alloc-churn 2000000; echo $?' 2>log)" 0
	check_eq "and its file has the allocations up to then" "$(blocks)" 1000
}
check_match "a full disk lets the command finish" \
	"$(ulimit -f 400 && record -- sh -c 'timeout 20 alloc-churn 2000000; echo "done $?"' 2>&1 | tr '\n' ' ')" \
	'cannot write.*done 0'
check_range "and leaves what was written" "$(blocks)" 1 30000

check_eq "the program's descriptors are its own" "$(record -- ls /proc/self/fd 2>log)" "$(ls /proc/self/fd 2>log)"
check_eq "nothing is reported missing" "$(grep -c missing log)" 0
check_match "a program that escapes is named" "$(record -- env -i "$root/build/workloads/alloc-churn" 1 2>&1)" \
	'allocations of alloc-churn are missing'
cc -o own -x c - <<-END
	void *__libc_malloc(unsigned long);
	void *malloc(unsigned long size) { return __libc_malloc(size); }
	int main(void) { return 0; }
END
check_match "so is one with a malloc of its own" "$(record ./own 2>&1)" 'allocations of own are missing'
check_fails "--pid is refused, with the reason" 2 'loaded as a program starts' record --pid $$

if [ "$(id -u)" -eq 0 ]; then
	cp "$root/build/pmubench-ctl" "$root/build/libpmubench-allocs.so" "$root/build/workloads/alloc-churn" .
	./pmubench-ctl record --source faults --allocs --force -- setpriv --reuid 65534 ./alloc-churn 500 2>log
	check_eq "a program that root starts as another user is tracked" "$(blocks)" 500
else
	skip "a program that root starts as another user is tracked" "needs root"
fi
done_testing
