/* Copies the values that count, with a filler in place of each null. */
#pragma once

#include "ops/common/gpu/stage.h"
#include "ops/keyed/gpu/arguments.h"

/* `size` is constant. */
LF_DEVICE void fill_sized(const lf_fill_arguments *arguments, uint32_t size, int64_t first,
                          int64_t items) {
    const lf_keyed_input *input = &arguments->input;
    uint64_t values[LF_FILLED_AT_ONCE];
    bool valid[LF_FILLED_AT_ONCE];
    LF_UNROLL
    for (int64_t i = 0; i < LF_FILLED_AT_ONCE; i++) {
        int64_t item = LF_MINIMUM(first + i * LF_BLOCK, items - 1);
        values[i] = lf_load_bits(input->values.data + item * input->values.stride, size);
        valid[i] = lf_flag_at(&input->valid, item * input->valid.stride);
    }
    LF_UNROLL
    for (int64_t i = 0, item = first; i < LF_FILLED_AT_ONCE; i++, item += LF_BLOCK)
        if (item < items)
            lf_store_bits(arguments->filled.data + item * arguments->filled.stride, size,
                          valid[i] ? values[i] : arguments->filler);
}

LF_KERNEL(fill_nulls, LF_BLOCK, lf_fill_arguments) {
    lf_await_earlier_kernels();
    int64_t items = lf_counted_items(&arguments.input);
    int64_t first = (int64_t)lf_block_index() * LF_BLOCK * LF_FILLED_AT_ONCE + lf_thread_index();
    if (first >= items)
        return;
    switch (arguments.size) {
    case 1: fill_sized(&arguments, 1, first, items); break;
    case 2: fill_sized(&arguments, 2, first, items); break;
    case 4: fill_sized(&arguments, 4, first, items); break;
    default: fill_sized(&arguments, 8, first, items);
    }
}
