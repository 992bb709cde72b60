/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Sweeps from files. */
#ifndef TLB_READ_H
#define TLB_READ_H

#include "tlb/answer.h"
#include "tlb/sheet.h"

/*
 * Reads our saved points, tlb-latency's CSV, and cuda-gpu-tlb's sweeps and sharing tables, and
 * finds the levels. Sweeps of the same device and memory are joined, across files too.
 */
int tlb_read(struct tlb_answer *answer, char *const *paths, size_t count);

/* For the above. Each is called with the header split into cells, and reads to the end. */
int tlb_read_rows(struct tlb_answer *answer, struct sheet *sheet);
int tlb_read_sharing(struct tlb_answer *answer, struct sheet *sheet);

bool tlb_read_has_columns(const struct sheet *sheet);
int tlb_read_number(const struct sheet *sheet, size_t column, const char *what, double *number);
/* Sets the point's stride and count. */
int tlb_read_place(const struct sheet *sheet, double stride, double range, struct tlb_point *point);

#endif
