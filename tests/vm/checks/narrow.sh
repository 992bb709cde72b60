# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh
# With width=24 on Intel.

check_match "Linux reads the width from CPUID" "$(dmesg)" 'bit width: +24$'
check_eq "perf totals a counter across three wraps" \
	"$(growth instructions:u mix 1000000 8000000)" 56000000
