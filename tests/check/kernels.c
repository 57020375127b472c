/* Users' kernels for the checker to judge. */
#include "planted.h"

#include <lanefold/check.h>
#include <lanefold/kernel/vendor.h>

enum { THREADS = 96 }; /* which divides few batches */

LF_DEVICE void narrow_item(const lf_check_batch *batch, int64_t item, fault planted) {
    if (item < batch->count)
        ((uint16_t *)batch->output)[item] =
            narrow(((const uint32_t *)batch->inputs[0])[item], planted);
}

LF_DEVICE int64_t own_index(void) { return lf_block_index() * THREADS + lf_thread_index(); }

LF_KERNEL(right, THREADS, lf_check_batch) { narrow_item(&arguments, own_index(), NO_FAULT); }

LF_KERNEL(ties_away_in_lane_1, THREADS, lf_check_batch) {
    narrow_item(&arguments, 2 * own_index(), NO_FAULT);
    narrow_item(&arguments, 2 * own_index() + 1, TIES_AWAY);
}
