#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# libpmubench-gpu and its example.
. tests/gpu/lib.sh

on_fake '' build/gpu/library -check -c1 file -m 80M -i 5 -k -- -i 9 >"$tmp/out"
check_eq "coloured memory keeps what it is given" "$? $(report .sides.far)" '0 0'
check_clean "closing the card frees its colours"
check_eq "the four flags are taken, and the rest left" "$(head -n 1 "$tmp/out")" '1 83886080 5 1: -check file -- -i 9'
check_eq "statistics" "$(sed '1d; s/\.0*//g' "$tmp/out" | tr '\n' '|')" \
	'None|STATS:No values|Some|STATS: Avg:51, Median:51, Min:1, Max:101, 5 percentile:6, 95 percentile:96, Count:101|'
check "so does plain memory" on_fake '' build/gpu/library
check_fails "a flag without its value" 1 '-m needs a value' on_fake '' build/gpu/library -m

on_fake '' build/examples/gpu/colour -c 1 -i 3 build/examples/gpu/saxpy.ptx >"$tmp/out"
check_eq "the example gets its answer" $? 0
check_match "and prints its times" "$(cat "$tmp/out")" '^STATS: Avg:9830[34].*Count:3$'
check_clean "the example"

declared=$(grep -v '^ */\?\*' include/pmubench_gpu.h | grep -o 'pmubench_gpu_[a-z_]*(' | tr -d '(' | sort)
check_eq "the shared library shows the header's functions, and nothing else" \
	"$(nm -D --defined-only build/libpmubench-gpu.so | sed -n 's/.* [^A] \([^@]*\).*/\1/p' | sort)" "$declared"
check_eq "so does the static one" \
	"$(nm -g --defined-only build/libpmubench-gpu.a | awk 'NF == 3 { print $3 }' | sort)" "$declared"
echo '#include <pmubench_gpu.h>
int main() { return pmubench_gpu_close(nullptr); }' >"$tmp/user.cc"
# shellcheck disable=SC2046 # several flags
check "C++ builds with pkg-config" c++ -Wall -Wextra -Werror -o "$tmp/user" "$tmp/user.cc" \
	$(PKG_CONFIG_PATH=$PWD/build pkg-config --cflags --libs pmubench-gpu)
check "and runs with no driver" "$tmp/user"

done_testing
