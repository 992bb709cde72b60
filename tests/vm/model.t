#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The hardware model, with Linux's own drivers as the judge.
# shellcheck source=tests/vm/checks/host.sh
. "$(dirname "$0")/checks/host.sh"

amd='driver=Fam17h loads=r0129 stores=r0229'
intel='driver=Skylake loads=r81d0 stores=r82d0'

in_guest '--cpu zen4 --nodes 2' "$amd version=2 caps=bff" counting ibs amd
in_guest '--cpu zen3 --nodes 2 --kernel 6.1' "$amd version=1 caps=3ff" counting ibs amd
in_guest '--cpu skylake --kernel 6.1' "$intel" counting intel
in_guest '--cpu skylake --icount' "$intel" counting
in_guest '--cpu zen5 --knob late-nmi=1' : costs late-nmi
in_guest '--cpu zen2 --knob lost-nmi=1' 'caps=3ff fetch_rewrite=fails' ibs-registers
in_guest '--cpu zen5 --knob lost-nmi=1 --knob ibs-caps=83bff' 'caps=83bff fetch_rewrite=works' \
	ibs-registers
in_guest '--cpu skylake --knob width=24' : narrow
in_guest '--knob ibs=0 --knob frozen=1 --knob hypervisor=1 --knob width=32' : crippled
in_guest '--cpu nopmu' : nopmu
done_testing
