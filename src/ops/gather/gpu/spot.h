/* A thread's part in a sweep (sweep.h), and its reading of indices. Device code. */
#pragma once

#include "backend/fault.h"
#include "ops/gather/gpu/sweep.h"

#include <lanefold/kernel/vendor.h>

typedef struct spot {
    int64_t of[LF_SWEEP_OPERANDS];
    int32_t steps; /* that are left */
} spot;

/* A bad count is reported, and stands for 0. */
LF_DEVICE int64_t count_in_use(const lf_segments *count, int64_t capacity, uint64_t *fault) {
    int64_t used = lf_count_in_use(count, capacity);
    if (used < 0 && lf_block_index() == 0 && lf_thread_index() == 0)
        lf_host_store(fault, lf_fault_word(LF_FAULT_COUNT, 0));
    return LF_MAXIMUM(used, 0);
}

/* Only the first `used` steps along `along` count. */
LF_DEVICE spot first_spot(const lf_sweep *sweep, int64_t used) {
    spot self = {.steps = (int32_t)sweep->steps};
    uint32_t thread = lf_thread_index();
    LF_ROLLED
    for (int32_t i = 0; i < sweep->count; i++) {
        const lf_sweep_axis *axis = &sweep->axes[i];
        uint32_t others = lf_divide(thread, &axis->threads);
        uint32_t tile = lf_divide(lf_block_index(), &axis->period);
        tile -= lf_divide(tile, &axis->tiles) * axis->tiles.value;
        int64_t place = (int64_t)tile * axis->span + (thread - others * axis->threads.value);
        int64_t left = (i == sweep->along ? used : axis->length) - place;
        thread = others;
        LF_UNROLL
        for (int operand = 0; operand < LF_SWEEP_OPERANDS; operand++)
            self.of[operand] += place * axis->strides[operand];
        if (left <= 0)
            self.steps = 0;
        else if (i == sweep->walked && left < axis->span)
            self.steps = LF_MINIMUM(self.steps, lf_divide((uint32_t)left - 1, &axis->threads) + 1);
    }
    self.steps = thread ? 0 : self.steps;
    return self;
}

LF_DEVICE int64_t ahead(const lf_sweep *sweep, const spot *at, int operand, int32_t steps) {
    return at->of[operand] + steps * sweep->hops[operand];
}

LF_DEVICE void advance(const lf_sweep *sweep, spot *at, int32_t steps) {
    LF_UNROLL
    for (int operand = 0; operand < LF_SWEEP_OPERANDS; operand++)
        at->of[operand] = ahead(sweep, at, operand, steps);
    at->steps -= steps;
}

/* The indices of the next `batch` steps, and -1 for steps that are not left. */
LF_DEVICE void load_indices(const lf_index_source *source, const lf_sweep *sweep, const spot *at,
                            int32_t batch, int64_t *indices) {
    if (source->wide) {
        LF_UNROLL
        for (int32_t i = 0; i < batch; i++) {
            const char *index = source->indices + ahead(sweep, at, LF_INDICES, i);
            indices[i] = i < at->steps ? *(const int64_t *)index : -1;
        }
    } else {
        LF_UNROLL
        for (int32_t i = 0; i < batch; i++) {
            const char *index = source->indices + ahead(sweep, at, LF_INDICES, i);
            indices[i] = i < at->steps ? *(const int32_t *)index : -1;
        }
    }
}

LF_DEVICE bool is_good(const lf_index_source *source, int64_t index) {
    return (uint64_t)index < (uint64_t)source->length;
}

/* Reports the first bad one of those indices. */
LF_DEVICE void check_indices(const lf_index_source *source, const lf_sweep *sweep, const spot *at,
                             int32_t batch, const int64_t *indices) {
    int32_t first = batch;
    LF_UNROLL
    for (int32_t i = batch - 1; i >= 0; i--)
        first = is_good(source, indices[i]) ? first : i;
    if (first < LF_MINIMUM(at->steps, batch) && !source->lenient)
        lf_host_store(source->fault,
                      lf_fault_word(LF_FAULT_INDEX, ahead(sweep, at, LF_PLACE, first)));
}
