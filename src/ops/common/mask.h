/* A checked lf_mask, and the reading of its flags. For host and device code. */
#pragma once

#include "core/view.h"

#include <lanefold/context.h>
#include <lanefold/kernel/vendor/compiler.h>
#include <lanefold/mask.h>

/* An offset counts flags from that of item 0: bytes, or with `bits`, bits. */
typedef struct lf_flags {
    const uint8_t *data; /* null when there is no mask, or no item */
    int64_t stride;      /* from an item's offset to the next one's along the last axis */
    uint32_t first_bit;  /* under 8 */
    bool bits;
} lf_flags;

/* There must be a mask. */
LF_INLINE bool lf_flag_at(const lf_flags *flags, int64_t offset) {
    if (!flags->bits)
        return flags->data[offset] != 0;
    uint64_t bit = (uint64_t)offset + flags->first_bit;
    return flags->data[bit / 8] >> bit % 8 & 1;
}

/* The flag of one of 1-D items. With no mask, all are set. */
LF_INLINE bool lf_flag(const lf_flags *flags, int64_t index) {
    return !flags->data || lf_flag_at(flags, index * flags->stride);
}

/* Four bytes as four bits, each set if its byte is not 0. */
LF_INLINE uint32_t lf_flags_of_bytes(uint32_t bytes) {
    uint32_t tops = (bytes | ((bytes & 0x7F7F7F7F) + 0x7F7F7F7F)) & 0x80808080;
    return tops * 0x00204081 >> 28;
}

/* `count` flags of a bitmap, 1 to 32, the first in the lowest bit. Reads no other's byte. */
LF_INLINE uint32_t lf_flags_of_bitmap(const lf_flags *flags, int64_t offset, uint32_t count) {
    uint64_t bit = (uint64_t)offset + flags->first_bit, window = 0;
    const uint8_t *bytes = flags->data + bit / 8;
    uint32_t skipped = (uint32_t)bit % 8;
    LF_UNROLL
    for (uint32_t i = 0; i < 5; i++)
        if (8 * i < skipped + count)
            window |= (uint64_t)bytes[i] << 8 * i;
    return (uint32_t)(window >> skipped) & ~0U >> (32 - count);
}

/* Checks a mask for the items of a view; `name` is the argument's. Gives a view in the items' shape
 * whose strides step through offsets (a bitmap's are row-major), and whose span is the bytes that
 * hold flags, for lf_view_check_apart. With no mask, it has no items. */
lf_status lf_flags_from(const lf_context *context, const lf_mask *mask, const char *name,
                        const lf_view *items, lf_flags *flags, lf_view *view);
