#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# stat and compare with hardware events, through perf_event and through the module.
# shellcheck source=tests/vm/checks/host.sh
. "$(dirname "$0")/checks/host.sh"

in_guest '--cpu skylake --timeout 200' : stat
done_testing
