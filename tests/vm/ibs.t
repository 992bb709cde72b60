#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The module's IBS sampling, from Zen 2 to Zen 5.
# shellcheck source=tests/vm/checks/host.sh
. "$(dirname "$0")/checks/host.sh"

faulty='--icount --knob late-nmi=1 --knob lost-nmi=300'

in_guest '--cpu zen4' zen=4 module module-sampling module-ibs module-filters module-lockdown
in_guest '--cpu zen3 --kernel 6.1' zen=3 module module-sampling module-ibs module-filters
in_guest '--cpu zen5 --nodes 2 --icount --knob late-nmi=1' zen=5 \
	module module-sampling module-filters module-throttle
in_guest "--cpu zen2 --kernel 6.1 $faulty" : module module-sampling module-nmi
# Capability 13, the second control register, is newer than Zen 5.
in_guest "--cpu zen5 --knob ibs-caps=83bff $faulty" : module module-sampling module-nmi
done_testing
