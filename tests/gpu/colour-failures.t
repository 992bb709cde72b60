#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Each driver call of gpu-bench and gpu-isolate, failing in turn.
. tests/gpu/lib.sh

check_each_failure 'l2=2K sms=4' build/pmubench-ctl gpu-bench VA -i 1 --beside build/examples/gpu/saxpy.ptx
check_each_failure 'l2=2K sms=4' build/pmubench-ctl gpu-isolate copy -i 1 --beside copy

done_testing
