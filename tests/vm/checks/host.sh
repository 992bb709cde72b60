# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh
# Sourced by the tests of the emulated machine itself, on the host.

vm=$(dirname "$0")
# shellcheck source=tests/tap.sh
. "$vm/../tap.sh"

# in_guest 'OPTIONS' 'VARIABLES' CHECKS...: boots once, sources those files of checks/ with the
# variables set, and adds their results to this test's. $extra_files may hold more --add options.
in_guest() {
	options=$1 script="$2; . lib.sh"
	shift 2
	files="--add $vm/../tap.sh --add $vm/checks/lib.sh ${extra_files-}"
	for name; do
		files="$files --add $vm/checks/$name.sh"
		script="$script; . $name.sh"
	done

	# shellcheck disable=SC2086 # one word for each option
	results=$("$vm/run" $options $files -- "$script; done_testing")
	status=$?
	[ $status != 77 ] || skip_all "the emulated machine is unavailable"
	while read -r line; do
		case $line in
		'ok '*) tap_result 0 "$options: ${line#* - }" ;;
		'not ok '*) tap_result 1 "$options: ${line#* - }" "see above" ;;
		esac
	done <<-END
		$results
	END
	check_eq "$options: the checks ran to their end" $status 0
}
