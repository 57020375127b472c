/* A *sheet* is a few lines of the table, whole, and some steps of the list along them. A block or a
 * warp holds those lines in shared memory, densely and in their own order. Each of the two
 * rectangles is a *face*, whose cells are numbered along its inner axis first. For host and device
 * code. */
#pragma once

#include "ops/common/gpu/divisor.h"
#include "ops/gather/plan.h"

/* In the list's face, the table's strides are those of shared memory, in items. */
typedef struct lf_face {
    lf_divisor inner;
    int32_t hops[LF_MOST_OPERANDS], leaps[LF_MOST_OPERANDS]; /* along the inner and outer axes */
    bool along_inner;
} lf_face;

typedef struct lf_gpu_sheets {
    uintptr_t origins[LF_MOST_OPERANDS];
    lf_face list, table;
    uint32_t length, index_stride; /* of a line of the table, and in shared memory */
    uint32_t steps, width;         /* of a sheet */
    lf_divisor parts, groups;      /* sheets along the list's axis, and across it */
    lf_axis along, across;
    lf_axes others;
} lf_gpu_sheets;

/* Chooses the axis across, and the faces' inner axes. */
void lf_gpu_sheets_orient(const lf_index_plan *plan, lf_gpu_sheets *sheets);

/* Returns the number of sheets, or 0 if they are too many or too far-flung for 32 bits. */
int64_t lf_gpu_sheets_cut(const lf_index_plan *plan, int64_t steps, int64_t width,
                          lf_gpu_sheets *sheets);
