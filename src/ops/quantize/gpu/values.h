/* Storing groups of values, which may be packed. Device code. */
#pragma once

#include "ops/quantize/gpu/codes.h"
#include "ops/quantize/packing.h"

/* Whether a whole group can be moved with aligned words: of 8 or 4 bytes, or three of 2. */
LF_DEVICE bool is_whole(const char *first, uint32_t bits, int64_t offset, range wanted) {
    return covers(wanted, LF_GROUP) && ((uint32_t)offset * bits & 7) == 0 &&
           is_aligned(first, bits & -bits);
}

LF_DEVICE uint64_t squeezed(uint32_t bits, codes group) {
    return lf_squeeze(bits, group.words[0]) | (uint64_t)lf_squeeze(bits, group.words[1])
                                                  << 4 * bits;
}

LF_DEVICE uint32_t nibbles(codes group) {
    return PICK_BYTES(group.words[0] + (group.words[0] >> 4),
                      group.words[1] + (group.words[1] >> 4), 0, 2, 4, 6);
}

/* The next thread's codes. All the warp's threads call this. */
LF_DEVICE codes next_codes(codes own) {
    return (codes){{lf_shuffle_down_word(own.words[0], 1, LF_WARP),
                    lf_shuffle_down_word(own.words[1], 1, LF_WARP)}};
}

/* The bytes that start `before` bits into a group's packed codes, and go on in the next thread's.
 */
LF_DEVICE codes joined(uint32_t bits, uint32_t before, codes own, codes next) {
    uint32_t left = (bits - before) & 7;
    uint32_t kept = ((1U << left) - 1) * 0x01010101U, taken = (0xFFU >> left) * 0x01010101U;
    LF_UNROLL
    for (int i = 0; i < 2; i++)
        own.words[i] = (own.words[i] >> before & kept) | (next.words[i] & taken) << left;
    return own;
}

/* Stores the first `count` bytes of a constant number of groups. */
LF_DEVICE void store_bytes(char *first, int64_t step, int32_t count, int32_t most,
                           const codes *groups) {
    LF_UNROLL
    for (int32_t i = 0; i < most * LF_GROUP; i++)
        if (i < count)
            first[i * step] = (char)(groups[i / LF_GROUP].words[i / 4 % 2] >> i % 4 * 8);
}

LF_DEVICE void store_whole(char *first, uint32_t bits, codes group) {
    if (bits == 8) {
        *(uint64_t *)first = group.words[0] | (uint64_t)group.words[1] << 32;
    } else if (bits == 4) {
        *(uint32_t *)first = nibbles(group);
    } else {
        LF_KEEP_BRANCH(6);
        uint64_t all = squeezed(6, group);
        LF_UNROLL
        for (int i = 0; i < 3; i++)
            ((uint16_t *)first)[i] = (uint16_t)(all >> 16 * i);
    }
}

/* Stores a group of neighbours. */
LF_DEVICE void store_run(const lf_quantize_job *job, int64_t offset, range wanted, codes group) {
    uint32_t bits = job->bits, shift = (uint32_t)offset * bits & 7;
    char *first = job->plan.values + (offset * bits >> 3);
    if (is_whole(first, bits, offset, wanted))
        return store_whole(first, bits, group);
    uint32_t from = (uint32_t)LF_MAXIMUM(wanted.from, 0),
             to = (uint32_t)LF_MINIMUM(wanted.to, LF_GROUP);
    uint64_t all = squeezed(bits, group) << shift;
    uint64_t mask = ~0ULL >> (64 - (to - from) * bits) << (from * bits + shift);
    LF_ROLLED
    for (; mask; mask >>= 8, all >>= 8, first++)
        lf_merge_byte(first, (uint8_t)mask, (uint8_t)all);
}
