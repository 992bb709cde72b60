# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh disable=SC2154 # library-lib.sh and the test set the variables
# Eight threads on two CPUs, driven from one to the other beside a busy neighbour. They run 5 times
# 2^24 instructions. With $perf_counts=no, perf cannot cope with this machine's narrow counters.

sh -c 'while :; do :; done' &
neighbour=$!
# The threads' loops, without the library: what else the program runs is under 1%.
by_perf=$(counts instructions:u lib-short threads | tr -d " ")

threads() {
	[ "$source$perf_counts" != perfno ] || return 0
	lib-short threads instructions:u >seen
	read -r right migrated counted <seen
	check_eq "$source: each of 8 threads' 3 regions has its own count" "$right" 24
	check_range "$source: some of them migrated" "$migrated" 1 24
	[ "$perf_counts" = no ] ||
		check_range "$source: the sum agrees with perf stat" "$by_perf" "$counted" \
			$((counted + counted / 100))
	regions instructions:u lib-named threads 10000
	check_eq "$source: 8 threads make 10,000 calls each" \
		"$(cell 20 instructions:u calls) $(cell 20 instructions:u p99)" '80000 20'
	check_range "$source: none of which is far off" "$(cell 20 instructions:u max)" 20 300
}

through_both threads
kill $neighbour
