#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# libpmubench as it is installed, with what needs no PMU.
# shellcheck disable=SC2086 # one word for each flag
. tests/tap.sh
PATH=$PWD/build:$PWD/build/library:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

check "it installs" env MAKEFLAGS= make -s install-library PREFIX="$work"
export PKG_CONFIG_PATH="$work/lib/pkgconfig" LD_LIBRARY_PATH="$work/lib" PMUBENCH_EVENTS=page-faults
flags=$(pkg-config --cflags --libs pmubench)
strict='-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror'

shown=$(nm -g --defined-only -j "$work/lib/libpmubench.a" | grep -v '^$\|:$')
check_eq "the static library shows its own names alone" \
	"$(echo "$shown" | cut -d _ -f 1 | sort -u)" pmubench
check_eq "the shared one shows the same, with a version" \
	"$(nm -D --defined-only -j "$work/lib/libpmubench.so" | sed -n '/^PMUBENCH_1$/!s/@@PMUBENCH_1$//p; t; /^PMUBENCH_1$/!s/$/?/p')" "$shown"
check_eq "it needs only the C library" \
	"$(objdump -p "$work/lib/libpmubench.so" | awk '/NEEDED/ && !/lib(c|m|dl|pthread)\.so|ld-linux/')" ''
check_eq "it cannot exit, touch signals, or print unasked" \
	"$(nm -u -j "$work/lib/libpmubench.a" | grep -E '^(_?exit|abort|sig(nal|action|procmask)|std(out|err))$')" ''

edges='build/obj/user/counters/meter_read.o build/obj/user/regions/edge.o build/obj/user/regions/marks.o'
check_eq "the code at a region's edges has no vector instruction" \
	"$(objdump -d $edges | grep -cE '%[xyz]mm|%st')" 0
check_eq "and calls no other library" \
	"$(nm -u -j $edges | grep -vE '^$|:$|^(meter_read|recorder_|set_thread|_GLOBAL_OFFSET|__stack_chk)')" ''

# builds NAME SOURCE COMPILER OPTION...
builds() {
	name=$1 source=$2
	shift 2
	check "$name builds" "$@" "examples/$source" -o "$work/program" $flags
}

calls() {
	pmubench-ctl regions --format json -- "$work/program" 2>/dev/null | jq -c '[.regions[].calls]'
}

for compiler in 'gcc -std=c99' 'clang -O2'; do
	builds "$compiler: the short form" count.c $compiler -D_GNU_SOURCE $strict
	check_match "$compiler: and prints its table" "$("$work/program")" '^page-faults(:u)? +[01] +0$'
done
for compiler in 'g++ -std=c++11' 'g++ -O2 -fPIC' 'clang++ -O0' 'clang++ -O2 -fPIC'; do
	builds "$compiler: the guards" guards.cpp $compiler $strict
	check_eq "$compiler: and they count" "$(calls)" '[10000]'
done
builds "under ThreadSanitizer, a program" regions.c gcc -fsanitize=thread
if "$work/program" >/dev/null 2>&1; then
	check "and it gets no warning" pmubench-ctl regions -o /dev/null -- "$work/program"
else
	skip "and it gets no warning" "ThreadSanitizer does not run on this kernel"
fi
flags=$(pkg-config --static --cflags --libs pmubench)
builds "a static program" regions.c gcc -static -O2
check_eq "and it counts" "$(calls)" '[10000]'
flags="-I$work/include"
builds "without the library, PMUBENCH_DISABLE" regions.c gcc -DPMUBENCH_DISABLE $strict
check_eq "and leaves no trace" "$(grep -ci 'pmubench_mark\|insert' "$work/program")" 0
check "dlopen() takes the shared library" \
	perl -MDynaLoader -e 'DynaLoader::dl_load_file("libpmubench.so.1", 0) or die DynaLoader::dl_error()'

check_eq "the short form counts faults, time and a switch" "$(lib-short faults page-faults)" '100 1 1'
check_eq "misuse gives errors" "$(lib-short misuse page-faults)" 'done'
if [ "$(build/examples/count | sed -n 's/^source: \([a-z]*\).*/\1/p')" = rusage ]; then
	skip "a descriptor that the program has reused is left alone" "perf_event is denied"
else
	check_eq "a descriptor that the program has reused is left alone" \
		"$(lib-short closing page-faults)" '-61 1'
fi
done_testing
