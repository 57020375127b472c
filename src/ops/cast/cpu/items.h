/* Neighbouring items, with a byte each at least. */
#pragma once

#include "ops/cast/cpu/kernels.h"
#include "ops/common/variant.h"

LF_INLINE uint32_t size_of(lf_type type) { return (lf_code_bits(type) + 7) / 8; }

LF_INLINE uint64_t item_at(lf_type type, const char *items, int64_t i) {
    return lf_load_bits(items + i * size_of(type), size_of(type));
}

/* Before a loop whose turns are independent: an output is its input item for item, or is apart. */
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety) interleave_count(2)")
#pragma clang diagnostic ignored "-Wpass-failed" /* some instruction sets cannot vectorise some */
