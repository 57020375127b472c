/* Reading the sorted keys. Device code. */
#pragma once

#include "ops/gather/gpu/fold/arguments.h"

#include <lanefold/kernel/vendor.h>

LF_DEVICE bool were_in_order(const lf_fold_keys *keys) {
    return keys->disorder && *keys->disorder == 0;
}

LF_DEVICE const char *sorted_keys(const lf_fold_keys *keys) {
    return were_in_order(keys) ? keys->given : keys->sorted;
}

LF_DEVICE uint64_t key_at(const lf_fold_keys *keys, const char *sorted, int64_t place) {
    return keys->wide ? ((const uint64_t *)sorted)[place] : ((const uint32_t *)sorted)[place];
}

/* Where a chunk that is not its run's first starts in the cell at `first`, or -1. */
LF_DEVICE int64_t later_chunk(lf_fold_extent run, int64_t first) {
    int64_t start = first + run.begin % LF_FOLD_TERMS;
    return start > run.begin && start < run.end ? start : -1;
}
