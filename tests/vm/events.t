#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Events through the module: known answers for the groups, and what each kind of core demands.
# shellcheck source=tests/vm/checks/host.sh
. "$(dirname "$0")/checks/host.sh"

all='groups="ipc_and_branch cache tlb numa topdown" cpus=1'

in_guest '--cpu zen4 --nodes 2' "$all slots=6 kinds='generic pair' flops=1f" groups placement
in_guest '--cpu skylake --nodes 2' "$all slots=4 kinds='generic extras'" groups placement
in_guest '--cpu sapphirerapids --kernel 6.1' \
	'groups=topdown cpus=1 slots=6 kinds="generic constraints"' groups placement
in_guest '--cpu alderlake --cpus 4' \
	'groups="llc topdown" cpus="1 2" slots="6 5" kinds="generic hybrid"' groups placement
in_guest '--cpu lunarlake --cpus 4' 'kinds=guard' placement
done_testing
