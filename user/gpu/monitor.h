/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The card's clock and throttling, as NVML reports them. NVML is optional. */
#ifndef GPU_MONITOR_H
#define GPU_MONITOR_H

#include <stdbool.h>
#include <stdint.h>

struct gpu_monitor {
	bool started;
	struct nvmlDevice_st *device; /* NULL without NVML */
};

/* By bus id, because NVML and CUDA may number the cards differently. */
void gpu_monitor_open(struct gpu_monitor *monitor, const char *bus_id);
void gpu_monitor_close(struct gpu_monitor *monitor);
/* These return false if NVML cannot say. */
bool gpu_monitor_clock(const struct gpu_monitor *monitor, unsigned int *mhz);
bool gpu_monitor_throttle(const struct gpu_monitor *monitor, uint64_t *reasons);
/* Those that compute or draw on the card, ours among them once it has a context. */
bool gpu_monitor_processes(const struct gpu_monitor *monitor, unsigned int *count);

struct gpu_throttle_text {
	char text[192];
};

/* The reasons joined by '|', in fast-interconnects' spelling. Empty if there are none. */
struct gpu_throttle_text gpu_throttle_names(uint64_t reasons);
/* Whether one of the reasons slows a busy card down, rather than stating a setting. */
bool gpu_throttle_slows(uint64_t reasons);

#endif
