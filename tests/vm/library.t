#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The library and `regions`, with counters.
# shellcheck source=tests/vm/checks/host.sh
. "$(dirname "$0")/checks/host.sh"

# build NAME COMPILER OPTION...: the test programs once more, against the shared library.
extra_files='' builds=''
build() {
	name=$1
	shift
	for program in lib-short lib-named; do
		# shellcheck disable=SC2046 # one word for each flag
		check "$program builds with $*" "$@" -D_GNU_SOURCE -pthread "tests/library/$program.c" \
			-o "build/library/$program-$name" \
			$(PKG_CONFIG_PATH=$PWD/build pkg-config --cflags --libs pmubench)
		extra_files="$extra_files --add build/library/$program-$name"
	done
	builds="$builds $name"
}
build plain gcc -O0
build clang clang -O2 -fPIC

in_guest '--cpu zen4 --icount' "ops=instructions:u builds='$builds'" library-lib library-threads library
in_guest '--cpu skylake --kernel 6.1' 'ops=r02c2:u' library-lib library-groups library
in_guest '--cpu skylake --knob width=24' : library-lib library-threads
in_guest '--cpu zen3 --kernel 6.1 --knob width=24 --append nmi_watchdog=0' perf_counts=no \
	library-lib library-threads
in_guest '--cpu alderlake' : library-lib library-hybrid
done_testing
