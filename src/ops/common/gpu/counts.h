/* A kernel's reading of a count. */
#pragma once

#include "backend/fault.h"
#include "ops/common/operands.h"

#include <lanefold/kernel/vendor.h>

/* If the count is out of range, the grid's first thread reports that, and all get false. */
LF_DEVICE bool lf_count_get(const lf_count *count, uint64_t *fault, int64_t *value) {
    *value = lf_count_read(count);
    bool allowed = lf_count_allows(count, *value);
    if (!allowed && lf_block_index() == 0 && lf_thread_index() == 0)
        lf_host_store(fault, lf_fault_word(LF_FAULT_COUNT, 0));
    return allowed;
}
