/* Any loop nest, cut into boxes of one shape, for a kernel that goes item by item.
 *
 * Slot i of a thread is item `thread + i * threads` of a box, with the innermost axis quickest. A
 * thread works out its slots' offsets once, and they serve every box that its block takes. So the
 * rank costs nothing for each item. An operand's strides are in any unit; one whose stride is 1 on
 * a single axis gives that axis's coordinate. */
#pragma once

#include "core/axes.h"
#include "ops/common/gpu/divisor.h"

enum { LF_MOST_CUTS = 2 }; /* axes along which the last box is short */

typedef struct lf_tiling {
    uint32_t boxes, inner_count, outer_count;
    /* Both lists have the quickest axis first. `cut` is 0, or a bit that names such an axis. */
    struct lf_inner_axis {
        lf_divisor extent;
        uint32_t cut, last_extent;
        int32_t strides[LF_MOST_OPERANDS];
    } inner[LF_MAX_RANK];
    struct lf_outer_axis {
        lf_divisor boxes;
        uint32_t cut;
        int64_t strides[LF_MOST_OPERANDS];
    } outer[LF_MAX_RANK];
} lf_tiling;

/* Chooses the extents of a box of at most `items`. An extent that is not 0 already is a limit. */
void lf_tiling_choose(const lf_axes *axes, int32_t items, int32_t extents[LF_MAX_RANK]);

/* Boxes are numbered in the nest's order, but along axis `quickest` first. */
lf_status lf_tiling_from(const lf_axes *axes, const int32_t extents[LF_MAX_RANK], int32_t quickest,
                         lf_tiling *tiling);

/* Sets of slots, a bit for each: those in a whole box, and those that each cut leaves. */
typedef struct lf_slots {
    uint32_t whole, left_by[LF_MOST_CUTS];
} lf_slots;

/* `threads` and `each` are constants. */
LF_INLINE lf_slots lf_tiling_slots(const lf_tiling *tiling, uint32_t thread, uint32_t threads,
                                   uint32_t each, uint32_t *rest,
                                   int32_t (*offsets)[LF_MOST_OPERANDS]) {
    lf_slots slots = {0, {~0U, ~0U}};
    LF_UNROLL
    for (uint32_t i = 0; i < each; i++) {
        rest[i] = thread + i * threads;
        __builtin_memset(offsets[i], 0, sizeof offsets[i]);
    }
    LF_ROLLED
    for (uint32_t number = 0; number < tiling->inner_count; number++) {
        const struct lf_inner_axis *axis = &tiling->inner[number];
        uint32_t left = 0;
        LF_UNROLL
        for (uint32_t i = 0; i < each; i++) {
            uint32_t above = lf_divide(rest[i], &axis->extent);
            uint32_t place = rest[i] - above * axis->extent.value;
            LF_UNROLL
            for (int operand = 0; operand < LF_MOST_OPERANDS; operand++)
                offsets[i][operand] += (int32_t)place * axis->strides[operand];
            left |= (uint32_t)(place < axis->last_extent) << i;
            rest[i] = above;
        }
        slots.left_by[0] = axis->cut == 1 ? left : slots.left_by[0];
        slots.left_by[1] = axis->cut == 2 ? left : slots.left_by[1];
    }
    LF_UNROLL
    for (uint32_t i = 0; i < each; i++)
        slots.whole |= (uint32_t)(rest[i] == 0) << i;
    return slots;
}

typedef struct lf_tiling_box {
    lf_offsets at;
    uint32_t slots; /* of this thread, that hold items */
} lf_tiling_box;

LF_INLINE lf_tiling_box lf_tiling_get(const lf_tiling *tiling, lf_slots slots, uint32_t index) {
    lf_tiling_box box = {};
    uint32_t cuts = 0;
    LF_ROLLED
    for (uint32_t number = 0; number < tiling->outer_count; number++) {
        const struct lf_outer_axis *axis = &tiling->outer[number];
        uint32_t above = lf_divide(index, &axis->boxes), place = index - above * axis->boxes.value;
        LF_UNROLL
        for (int operand = 0; operand < LF_MOST_OPERANDS; operand++)
            box.at.of[operand] += place * axis->strides[operand];
        cuts |= place == axis->boxes.value - 1 ? axis->cut : 0;
        index = above;
    }
    box.slots =
        slots.whole & (cuts & 1 ? slots.left_by[0] : ~0U) & (cuts & 2 ? slots.left_by[1] : ~0U);
    return box;
}

/* The item of `size` bytes, a constant, at a slot's offset from a box's address. The compiler would
 * else widen each offset before the loop over boxes, and keep it in two registers. */
LF_INLINE uintptr_t lf_slot_address(uintptr_t box, int32_t offset, int32_t size) {
    LF_FORGET(offset);
    return box + (uintptr_t)((int64_t)offset * size);
}

/* The thread's slots among a box's first `items`, which may be any number from 0 on. */
LF_INLINE uint32_t lf_slots_before(int64_t items, uint32_t thread, uint32_t threads,
                                   uint32_t each) {
    uint32_t within = (uint32_t)LF_MINIMUM(items, threads * each);
    return (1U << (within + threads - 1 - thread) / threads) - 1;
}
