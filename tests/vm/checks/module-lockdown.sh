# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh
# shellcheck disable=SC2154,SC2086 # ring-probe sets the variables; $busy is a command
# Lockdown cannot be undone, so this comes last.

echo confidentiality >/sys/kernel/security/lockdown
sample "lockdown" -- $busy
check "it withholds kernel and physical addresses" test "$kept" -gt 300 -a "$kernel $physical" = "0 0"
