/* Packs a column on a GPU. Neighbouring threads take neighbouring words. */
#include "ops/sort/columns/pack.h"

#include <lanefold/kernel/vendor.h>

LF_KERNEL(columns_pack, LF_PACK_BLOCK, lf_pack) {
    int64_t threads = (int64_t)lf_block_count(0) * LF_PACK_BLOCK;
    int64_t first = (int64_t)lf_block_index() * LF_PACK_BLOCK + lf_thread_index();
    lf_await_earlier_kernels();
    LF_ROLLED
    for (int64_t item = first; item < arguments.items; item += threads)
        lf_pack_item(&arguments, lf_axes_locate(&arguments.axes, item));
}
