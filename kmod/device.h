/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef PMUBENCH_DEVICE_H
#define PMUBENCH_DEVICE_H

int device_init(void);
void device_exit(void);

#endif
