# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh disable=SC2154 # library-lib.sh sets the variables
# A hybrid: CPU 0 is a performance core, CPU 1 an efficient one.

hybrid() {
	for cpu in 0 1; do
		check_eq "$source: CPU $cpu counts exactly" \
			"$(taskset -c $cpu lib-short brief "$four")" "$source 10"
	done
	check_eq "$source: a migration between the types is flagged" "$(lib-short flags "$four")" '0 1 3'
	lib-short threads instructions:u >seen 2>/dev/null
	read -r _ _ counted <seen
	check_range "$source: threads that change type lose nothing" "$counted" 88799500 88801000

	check_match "$source: an event of the performance cores counts there" \
		"$(taskset -c 0 count cpu_core/instructions/u)" '^cpu_core/instructions/u +1,00[01] '
	check_match "$source: and is n/a on the others" \
		"$(taskset -c 1 count cpu_core/instructions/u)" 'a type of core that lacks the event'
}

through_both hybrid
