/* Growing a box, along its shortest strides first, until it fills its share of shared memory. */
#include "ops/common/gpu/layout.h"
#include "ops/common/gpu/tuning.h"

typedef struct growth {
    lf_design *design;
    lf_layout layouts[2];
    int64_t budget;
} growth;

int32_t lf_design_innermost(const lf_design *design, int operand) {
    int32_t order[LF_BOX_SIDES];
    lf_sides_by_stride(design, operand, order);
    return order[0];
}

static bool fits(growth *self) {
    const lf_design *design = self->design;
    int64_t bytes = 0, jobs = 1, items = 1;
    for (int operand = 0; operand < design->staged - design->in_place; operand++) {
        lf_layout_compute(design, operand, &self->layouts[operand]);
        bytes += self->layouts[operand].bytes;
    }
    for (int32_t i = 0; i < design->count; i++) {
        jobs *= lf_divide_up(design->sides[i].extent, design->sides[i].unit);
        items *= design->sides[i].extent;
    }
    return bytes << design->widens <= self->budget && jobs <= design->most_jobs &&
           items <= LF_BOX_ITEMS;
}

/* Keeps the extent if the box still fits. */
static bool try_extent(growth *self, lf_side *side, int64_t extent) {
    lf_side before = *side;
    side->extent = (int32_t)LF_MINIMUM(extent, side->length);
    side->unit = side->doubling ? side->extent : side->unit;
    if (!fits(self))
        *side = before;
    return side->extent != before.extent;
}

static void double_side(growth *self, lf_side *side) {
    while (side->extent * 2 <= side->most && try_extent(self, side, side->extent * 2L)) {
    }
}

/* Finds the most units that fit, from the top bit down. It keeps three bits of them, which aligns
 * runs and fills warps. The first try of each bit leaves the runs aligned if they can be. */
static void widen_side(growth *self, lf_side *side, int64_t most) {
    int64_t units = 0, least = side->extent / side->unit, lowest = 1;
    if (side->length <= most * side->unit && try_extent(self, side, side->length))
        return;
    for (int64_t bit = 1LL << lf_log2_up(LF_MINIMUM(most, lf_divide_up(side->length, side->unit)));
         bit >= lowest; bit /= 2) {
        int64_t wanted = units + bit;
        if (wanted > most || wanted * side->unit >= side->length ||
            (wanted > least && !try_extent(self, side, wanted * side->unit)))
            continue;
        if (units == 0)
            lowest = LF_MAXIMUM(bit / 4, LF_MINIMUM(bit, LF_WARPS));
        units = wanted;
    }
}

static void grow_within(growth *self, int64_t budget) {
    lf_design *design = self->design;
    self->budget = budget;
    if (design->favoured >= 0)
        widen_side(self, &design->sides[design->favoured], LF_SCATTER_EXTENT);
    for (int32_t i = 0; i < design->count; i++) {
        lf_side *side = &design->sides[self->layouts[LF_INPUT].order[i]];
        if (side->doubling)
            double_side(self, side);
        else if (side->extent < side->length)
            widen_side(self, side, LF_BOX_JOBS);
        if (side->extent < side->length)
            break;
    }
    /* The cap on jobs may have left room. */
    for (int32_t i = 0; i < design->count; i++)
        if (design->sides[i].doubling)
            double_side(self, &design->sides[i]);
    fits(self);
    design->aligned = self->layouts[LF_INPUT].aligned;
}

/* Whether the box cuts the input's runs short. */
static bool runs_are_short(const growth *self, int64_t bytes) {
    const lf_layout *layout = &self->layouts[LF_INPUT];
    for (int32_t i = 0; i < layout->joined; i++) {
        const lf_side *side = &self->design->sides[layout->order[i]];
        if (side->extent < side->length)
            return layout->run_bytes < bytes;
    }
    return false;
}

bool lf_design_grow(lf_design *design, const lf_processor *processor) {
    growth self = {design};
    int64_t bytes =
        design->sizes[0] + (design->staged == 2 && !design->in_place ? design->sizes[1] : 0);
    for (int32_t i = 0; i < design->count; i++) {
        design->sides[i].extent = design->sides[i].unit;
        bytes *= design->sides[i].length;
    }
    for (int operand = 0; operand < design->staged; operand++)
        lf_sides_by_stride(design, operand, self.layouts[operand].order);
    int64_t share = (bytes << design->widens) / lf_busy_blocks(processor);
    int64_t most = self.budget = processor->shared_bytes - LF_KERNEL_BYTES;
    /* Widening doubles the gaps too, and one tile of scattered items is nearly all gaps. */
    design->piecemeal = design->widens && !fits(&self);
    lf_design start = *design;
    grow_within(
        &self,
        LF_MINIMUM(LF_MINIMUM(LF_MAXIMUM(share, LF_SMALLEST_BOX_BYTES), design->box_bytes), most));
    if (!runs_are_short(&self, LF_SHORT_RUN_BYTES))
        return false;
    /* Each step up costs a block a multiprocessor, which a small input cannot spare. */
    bool small = share < design->box_bytes;
    *design = start;
    grow_within(&self, LF_MINIMUM(most, small ? design->box_bytes : LF_WIDE_BOX_BYTES));
    if (!small && runs_are_short(&self, LF_SHORT_RUN_BYTES / 2)) {
        *design = start;
        grow_within(&self, LF_MINIMUM(most, LF_WIDEST_BOX_BYTES));
    }
    return true;
}

int lf_bank_turns(const int32_t *offsets, int32_t size) {
    enum { BANK_BYTES = 4, BANKS = 32 };
    int32_t word_bytes = LF_MAXIMUM(size, BANK_BYTES), banks = BANKS * BANK_BYTES / word_bytes;
    uint32_t words[BANKS][LF_WARP];
    int counts[BANKS] = {}, most = 0;
    for (int lane = 0; lane < LF_WARP; lane++) {
        uint32_t word = (uint32_t)offsets[lane] >> lf_log2_up(word_bytes);
        uint32_t bank = word & (uint32_t)(banks - 1);
        int seen = 0;
        while (seen < counts[bank] && words[bank][seen] != word)
            seen++;
        words[bank][seen] = word;
        counts[bank] = LF_MAXIMUM(counts[bank], seen + 1);
        most = LF_MAXIMUM(most, counts[bank]);
    }
    return most;
}
