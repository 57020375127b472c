/* A thread's part in a sweep (sweep.h), and its reading of indices. Device code. */
#pragma once

#include "backend/fault.h"
#include "core/type.h"
#include "ops/gather/gpu/sweep.h"

#include <lanefold/kernel/vendor/global.h>

typedef struct spot {
    uintptr_t of[LF_SWEEP_OPERANDS];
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
    LF_UNROLL
    for (int operand = LF_LIST; operand <= LF_INDICES; operand++)
        self.of[operand] = sweep->origins[operand];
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
            self.of[operand] += (uintptr_t)place * (uintptr_t)axis->strides[operand];
        if (left <= 0)
            self.steps = 0;
        else if (i == sweep->walked && left < axis->span)
            self.steps = LF_MINIMUM(self.steps, lf_divide((uint32_t)left - 1, &axis->threads) + 1);
    }
    self.steps = thread ? 0 : self.steps;
    return self;
}

LF_DEVICE uintptr_t ahead(const lf_sweep *sweep, const spot *at, int operand, int32_t steps) {
    return at->of[operand] + (uintptr_t)((int64_t)steps * sweep->hops[operand]);
}

LF_DEVICE void advance(const lf_sweep *sweep, spot *at, int32_t steps) {
    LF_UNROLL
    for (int operand = 0; operand < LF_SWEEP_OPERANDS; operand++)
        at->of[operand] = ahead(sweep, at, operand, steps);
    at->steps -= steps;
}

/* Reads an aligned item of global memory, extended with zeros. */
LF_DEVICE uint64_t load_at(uintptr_t address, uint32_t size) {
    return lf_load_bits((const void *)(const LF_GLOBAL void *)address, size);
}

LF_DEVICE void store_at(uintptr_t address, uint32_t size, uint64_t bits) {
    lf_store_bits((void *)(LF_GLOBAL void *)address, size, bits);
}

LF_DEVICE uint64_t index_at(uintptr_t address, bool wide) {
    return wide ? load_at(address, 8) : (uint64_t)(int32_t)load_at(address, 4);
}

/* The indices of the next `batch` steps, and -1 for steps that are not left. */
LF_DEVICE void load_indices(const lf_index_source *source, const lf_sweep *sweep, const spot *at,
                            int32_t batch, uint64_t *indices) {
    if (source->wide) {
        LF_UNROLL
        for (int32_t i = 0; i < batch; i++)
            indices[i] = i < at->steps ? load_at(ahead(sweep, at, LF_INDICES, i), 8) : UINT64_MAX;
        return;
    }
    LF_UNROLL
    for (int32_t i = 0; i < batch; i++)
        indices[i] = i < at->steps ? load_at(ahead(sweep, at, LF_INDICES, i), 4) : UINT32_MAX;
    LF_UNROLL
    for (int32_t i = 0; i < batch; i++)
        indices[i] = (uint64_t)(int32_t)indices[i];
}

LF_DEVICE bool is_good(const lf_index_source *source, uint64_t index) {
    return index < (uint64_t)source->length;
}

/* The address in the table that an index names, `steps` ahead. */
LF_DEVICE uintptr_t named_by(const lf_index_source *source, const lf_sweep *sweep, const spot *at,
                             int32_t steps, uint64_t index) {
    return ahead(sweep, at, LF_TABLE, steps) + index * (uint64_t)source->step;
}

LF_DEVICE void report_index(const lf_index_source *source, uint64_t place) {
    lf_host_store(source->fault, lf_fault_word(LF_FAULT_INDEX, (int64_t)place));
}

/* Reports a bad index, if one of the next steps has one. */
LF_DEVICE void check_indices(const lf_index_source *source, const lf_sweep *sweep, const spot *at,
                             int32_t batch, const uint64_t *indices) {
    int32_t good = 0;
    LF_UNROLL
    for (int32_t i = 0; i < batch; i++)
        good += is_good(source, indices[i]);
    if (good >= LF_MINIMUM(at->steps, batch) || source->lenient)
        return;
    int32_t step = 0;
    LF_ROLLED
    while (step + 1 < at->steps &&
           is_good(source, index_at(ahead(sweep, at, LF_INDICES, step), source->wide)))
        step++;
    report_index(source, ahead(sweep, at, LF_PLACE, step));
}
