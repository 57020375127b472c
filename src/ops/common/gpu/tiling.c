#include "ops/common/gpu/tiling.h"

#include "core/error.h"

#include <inttypes.h>

enum {
    LONGEST_REACH = 1 << 27, /* along one axis, so that offsets in a box fit 32 bits */
    FILLING_STEPS = 8        /* an axis with so many steps fills what room there is well enough */
};

static int64_t farthest_extent(const lf_axis *axis) {
    int64_t stride = 0;
    for (int operand = 0; operand < LF_MOST_OPERANDS; operand++)
        stride = LF_MAXIMUM(stride, lf_magnitude(axis->strides[operand]));
    return stride * axis->length <= LONGEST_REACH ? axis->length : LONGEST_REACH / stride + 1;
}

void lf_tiling_choose(const lf_axes *axes, int32_t items, int32_t extents[LF_MAX_RANK]) {
    int64_t room = items;
    for (int32_t i = axes->count - 1, cuts = 0; i >= 0; i--) {
        int64_t length = axes->axes[i].length;
        int64_t most = LF_MINIMUM(room, farthest_extent(&axes->axes[i]));
        most = extents[i] ? LF_MINIMUM(most, extents[i]) : most;
        /* A length near the room would leave much of it empty. */
        bool near = length > room / FILLING_STEPS && length < room * FILLING_STEPS;
        bool divides = room % length == 0 || length % room == 0;
        if (near && !divides && cuts == 0 && i > 0 && extents[i - 1] == 0 &&
            axes->axes[i - 1].length >= FILLING_STEPS)
            most = LF_MINIMUM(most, LF_MAXIMUM(room / FILLING_STEPS, 1));
        int64_t extent = LF_MINIMUM(length, most);
        if (length > most && length < most * FILLING_STEPS)
            extent = lf_divide_up(length, lf_divide_up(length, most));
        if (length % extent != 0 && cuts++ >= LF_MOST_CUTS)
            extent = 1;
        extents[i] = (int32_t)extent;
        room /= extent;
    }
}

static void add_outer(const lf_axis *axis, int32_t extent, uint32_t cut, lf_tiling *tiling) {
    if (axis->length == extent)
        return;
    struct lf_outer_axis *outer = &tiling->outer[tiling->outer_count++];
    outer->boxes = lf_divisor_for((uint32_t)lf_divide_up(axis->length, extent));
    outer->cut = cut;
    for (int operand = 0; operand < LF_MOST_OPERANDS; operand++)
        outer->strides[operand] = axis->strides[operand] * extent;
}

lf_status lf_tiling_from(const lf_axes *axes, const int32_t extents[LF_MAX_RANK], int32_t quickest,
                         lf_tiling *tiling) {
    uint32_t cuts[LF_MAX_RANK] = {}, next_cut = 1;
    int64_t boxes = 1;
    *tiling = (lf_tiling){};
    for (int32_t i = axes->count - 1; i >= 0; i--) {
        const lf_axis *axis = &axes->axes[i];
        boxes *= lf_divide_up(axis->length, extents[i]);
        if (extents[i] == 1)
            continue;
        struct lf_inner_axis *inner = &tiling->inner[tiling->inner_count++];
        inner->extent = lf_divisor_for((uint32_t)extents[i]);
        inner->last_extent = (uint32_t)(axis->length % extents[i]);
        inner->cut = cuts[i] = inner->last_extent ? next_cut++ : 0;
        for (int operand = 0; operand < LF_MOST_OPERANDS; operand++)
            inner->strides[operand] = (int32_t)axis->strides[operand];
    }
    if (boxes > INT32_MAX)
        return LF_FAIL(LF_ERROR_ARGUMENT,
                       "the input needs %" PRId64 " tiles, and a GPU launch takes 2^31 - 1", boxes);
    tiling->boxes = (uint32_t)boxes;
    add_outer(&axes->axes[quickest], extents[quickest], cuts[quickest], tiling);
    for (int32_t i = axes->count - 1; i >= 0; i--)
        if (i != quickest)
            add_outer(&axes->axes[i], extents[i], cuts[i], tiling);
    return LF_OK;
}
