/* Moving items of any size between the lanes of a warp. See vendor.h for what a warp is.
 * `size` must be a constant. Each function replaces `*item`. */
#ifndef LANEFOLD_KERNEL_WARP_H
#define LANEFOLD_KERNEL_WARP_H

#include "vendor.h"

typedef enum lf_shuffle_kind {
    LF_BY_INDEX,
    LF_BY_XOR,
    LF_FROM_BELOW,
    LF_FROM_ABOVE
} lf_shuffle_kind;

/* Returns whether LF_FROM_ABOVE found a lane that is not past `last`. */
LF_DEVICE bool lf_shuffle_bytes(void *item, size_t size, lf_shuffle_kind kind, uint32_t lane,
                                uint32_t last, uint32_t width) {
    bool taken = true;
    LF_UNROLL
    for (size_t at = 0; at < size; at += 4) {
        size_t bytes = size - at < 4 ? size - at : 4;
        uint32_t word = 0;
        LF_COPY_BYTES(&word, (char *)item + at, bytes);
        if (kind == LF_FROM_ABOVE)
            taken = lf_shuffle_down_until(&word, lane, last, width);
        else
            word = kind == LF_BY_XOR     ? lf_shuffle_xor_word(word, lane, width)
                   : kind == LF_BY_INDEX ? lf_shuffle_word(word, lane, width)
                                         : lf_shuffle_up_word(word, lane, width);
        LF_COPY_BYTES((char *)item + at, &word, bytes);
    }
    return taken;
}

/* With that of lane `source` of the warp. */
LF_DEVICE void lf_warp_shuffle(void *item, size_t size, uint32_t source, uint32_t width) {
    lf_shuffle_bytes(item, size, LF_BY_INDEX, source, width - 1, width);
}

/* With that of lane (own ^ mask). */
LF_DEVICE void lf_warp_shuffle_xor(void *item, size_t size, uint32_t mask, uint32_t width) {
    lf_shuffle_bytes(item, size, LF_BY_XOR, mask, width - 1, width);
}

/* With that of lane (own - distance), if the warp has one. */
LF_DEVICE void lf_warp_shuffle_up(void *item, size_t size, uint32_t distance, uint32_t width) {
    lf_shuffle_bytes(item, size, LF_FROM_BELOW, distance, width - 1, width);
}

/* With that of lane (own + distance), if the warp has one. */
LF_DEVICE void lf_warp_shuffle_down(void *item, size_t size, uint32_t distance, uint32_t width) {
    lf_shuffle_bytes(item, size, LF_FROM_ABOVE, distance, width - 1, width);
}

/* A bit for each lane of a warp. */
#if LF_WAVE_SIZE == 64
typedef uint64_t lf_lanes;
#else
typedef uint32_t lf_lanes;
#endif

LF_DEVICE uint32_t lf_count_lanes(lf_lanes lanes) {
    return LF_COUNT_ONES((uint32_t)lanes) +
           (LF_WAVE_SIZE == 64 ? LF_COUNT_ONES((uint32_t)((uint64_t)lanes >> 32)) : 0);
}

#endif
