#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Functions, lines and objects of a real program, from its page faults on this machine.
. tests/tap.sh
. tests/judge.sh
PATH=$PWD/build:$PWD/build/workloads:$PATH
[ -z "$PMUBENCH_REFERENCE_DATA" ] || PMUBENCH_REFERENCE_DATA=$(realpath "$PMUBENCH_REFERENCE_DATA")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
# perf keeps copies of binaries there, and report looks for them.
export HOME="$work"

cat >plugin.c <<'END'
void plugin_touch(volatile char *bytes, long size) { for (long i = 0; i < size; i += 4096) bytes[i] = 1; }
END
cat >app.cc <<'END'
#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <thread>
#include <vector>
alignas(4096) volatile char table[300 << 12];
namespace grid {
template <int N> __attribute__((noinline)) void touch(volatile char *bytes) { for (int i = 0; i < N; i++) bytes[i << 12] = 1; }
}
static inline void *wrapper(long size) { return mmap(0, size, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); }
static void deep() { volatile char frame[100 << 12]; grid::touch<100>(frame); }
int main() {
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	std::vector<char> cells(1000 << 12);
	auto touch = (void (*)(void *, long))dlsym(dlopen("./plugin.so", RTLD_NOW), "plugin_touch");
	void *first = wrapper(500 << 12);
	touch(first, 500 << 12);
	munmap(first, 500 << 12);
	touch(mmap(first, 200 << 12, 3, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0), 200 << 12);
	grid::touch<300>(table);
	std::thread(deep).join();
	return cells[(long)first % 4096];
}
END
cc -O2 -g -shared -fPIC -o plugin.so plugin.c
c++ -O2 -g -pie -fPIE -pthread -fno-stack-clash-protection -o app app.cc
pmubench-ctl record --source faults --allocs -- ./app 2>log || skip_all "$(cat log)"

# samples VIEW NAME [OPTION]...
samples() {
	view=$1 name=$2
	shift 2
	pmubench-ctl report "$view" --format json "$@" 2>log | jq --arg name "$name" '[.rows[] | select(.name == $name).samples] | add'
}

check_eq "a C++ function of a PIE" "$(samples functions 'grid::touch<300>')" 300
check_eq "a function and line of a library from dlopen" "$(samples functions plugin_touch) $(samples lines plugin.c:1)" "700 700"
check_eq "a variable in .bss" "$(samples objects table)" 300
check_range "a thread's stack" "$(samples objects '[stack]' --function 'grid::touch<100>')" 98 100
check_range "a vector belongs to the line that declares it" "$(samples objects 'main (app.cc:14)')" 999 1001
check_eq "an address that is mapped twice" "$(samples objects 'wrapper (app.cc:10)') $(samples objects 'main (app.cc:19)')" "500 200"
check_eq "--skip-frames passes an inlined wrapper" "$(samples objects 'main (app.cc:16)' --skip-frames wrapper)" 500
agree_with_perf "our recording" pmubench.data
check_fails "page faults give no advice" 2 'first touch, not traffic' pmubench-ctl report advice
check_fails "nor a filter that needs traffic" 2 '^pmubench-ctl: --loads needs' pmubench-ctl report --loads

perf record -q -N --no-bpf-event -e cpu-clock:u -o perf.data -- sh -c './app; numa-walk 8 2 0.2' >log 2>&1
agree_with_perf "perf's recording" perf.data
check_fails "a view that needs addresses says so" 2 'give perf record -d' pmubench-ctl report objects perf.data
perf record -q -N --no-bpf-event -e minor-faults:u -c 1 -d -o faults.data -- ./app >log 2>&1
check_eq "perf's recordings have objects too" "$(samples objects table faults.data)" 300

objcopy --only-keep-debug app app.debug
objcopy --strip-all --add-gnu-debuglink app.debug app
check_eq "a separate debug file" "$(samples lines app.cc:8 --site table)" 300
mkdir elsewhere
mv app app.debug elsewhere
cp plugin.so app
check_eq "a changed binary is not trusted" "$(samples functions '[unknown] in app' --virt 0x1-0x800000000000 | sed 's/^[1-9]..$/hundreds/')" hundreds
check_match "and is named" "$(cat log)" 'app: its build id has changed'
check_eq "nor in perf's recordings" "$(samples functions 'grid::touch<300>' faults.data)" null
check_eq "--symfs has the one that ran" "$(samples lines app.cc:8 --site table --symfs elsewhere)" 300

if [ -n "$PMUBENCH_REFERENCE_DATA" ]; then
	pebs=$PMUBENCH_REFERENCE_DATA/perf/quipper-weight_struct.perf.data
	agree_with_perf "PEBS on another machine" "$pebs"
	agree_on_sources "PEBS on another machine" "$pebs"
else
	skip "PEBS on another machine" "PMUBENCH_REFERENCE_DATA is not set"
fi
done_testing
