# SPDX-License-Identifier: GPL-2.0-only OR MIT
i386_softmmu_ss.add(files(
  'amd.c',
  'apic.c',
  'branch.c',
  'counters.c',
  'device.c',
  'host.c',
  'ibs.c',
  'ibs_fetch.c',
  'ibs_op.c',
  'instrument.c',
  'intel.c',
  'memory.c',
  'profiles.c',
  'registers.c',
  'retire.c',
))
