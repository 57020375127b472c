/* From codes to dequantised items. Device code. */
#pragma once

#include "ops/cast/gpu/bytes.h"
#include "ops/map/bits.h"
#include "ops/quantize/gpu/wide.h"

/* The value of every code. The block must pass a barrier before it looks one up. */
typedef float value_table[LF_BLOCK];

LF_DEVICE void fill_values(const lf_quantize_plan *plan, float *table) {
    if (lf_thread_index() >> lf_stored_bits(plan->value_type) == 0)
        table[lf_thread_index()] = lf_to_f32(plan->value_type, lf_thread_index());
}

/* Loads 4 or 8 codes that start at a multiple of that many. Unless they have 4 bits, each word of
 * the result has four. */
LF_DEVICE uint64_t load_codes(const char *first, uint32_t bits, int32_t count) {
    const uint8_t *bytes = (const uint8_t *)first;
    const uint16_t *halves = (const uint16_t *)first;
    if (bits == 6 && count == 4)
        return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16;
    if (bits == 6)
        return (halves[0] | (uint32_t)halves[1] << 16) |
               (uint64_t)((uint32_t)halves[1] >> 8 | (uint32_t)halves[2] << 8) << 32;
    return lf_load_bits(first, (uint32_t)count * bits / 8);
}

LF_DEVICE void look_up(uint32_t bits, uint64_t codes, int32_t count, const float *table,
                       float *values) {
    /* Codes of 4 bits become offsets in bytes, four at a time. */
    uint32_t offsets[] = {(uint32_t)codes << 2 & 0x3C3C3C3C, (uint32_t)codes >> 2 & 0x3C3C3C3C};
    if (bits == 4) {
        LF_FORGET(offsets[0]);
        LF_FORGET(offsets[1]);
    }
    LF_UNROLL
    for (uint32_t i = 0; i < (uint32_t)count; i++)
        values[i] =
            bits == 4 ? *(const float *)((const char *)table + (offsets[i % 2] >> i / 2 * 8 & 0xFF))
                      : table[(uint32_t)(codes >> i / 4 * 32) >> i % 4 * bits & ((1U << bits) - 1)];
}

/* Two codes of e4m3fn or e5m2, as a pair of f16. */
LF_DEVICE uint32_t widened_pair(lf_type type, uint32_t word, int which) {
#if LF_NATIVE_FP8
    if (type == LF_E4M3FN)
        return lf_native_widen_e4m3fn((uint16_t)(word >> 16 * which));
#endif
    (void)type;
    return which ? PICK_BYTES(word, 0U, 4, 2, 4, 3) : PICK_BYTES(word, 0U, 4, 0, 4, 1);
}

/* A float whose last place is 1 takes a biased byte as its low bits. */
LF_DEVICE float widened_integer(uint32_t word, int which) {
    uint32_t biased = word ^ 0x80808080U, base = lf_f32_bits(0x1p23F);
    uint32_t bits[] = {PICK_BYTES(biased, base, 0, 5, 6, 7), PICK_BYTES(biased, base, 1, 5, 6, 7),
                       PICK_BYTES(biased, base, 2, 5, 6, 7), PICK_BYTES(biased, base, 3, 5, 6, 7)};
    return lf_f32_from_bits(bits[which]) - (0x1p23F + 128);
}

LF_DEVICE void widen_bytes(lf_type type, uint64_t codes, int32_t count, float *values) {
    LF_KEEP_BRANCH(type);
    LF_UNROLL
    for (int32_t i = 0; i < count; i++) {
        uint32_t word = (uint32_t)(codes >> i / 4 * 32);
        values[i] = type == LF_I8
                        ? widened_integer(word, i % 4)
                        : lf_decode(LF_F16, widened_pair(type, word, i / 2 % 2) >> i % 2 * 16);
    }
}

/* As look_up. A table of 256 values crowds the banks, so the usual bytes do without it. */
LF_DEVICE void decode_codes(lf_type type, uint32_t bits, uint64_t codes, int32_t count,
                            const float *table, float *values) {
    if (bits == 8 && LF_NATIVE_FP8 && type == LF_E4M3FN)
        return widen_bytes(LF_E4M3FN, codes, count, values);
    if (bits == 8 && type == LF_E5M2)
        return widen_bytes(LF_E5M2, codes, count, values);
    if (bits == 8 && type == LF_I8)
        return widen_bytes(LF_I8, codes, count, values);
    if (bits == 8)
        LF_KEEP_BRANCH(0);
    look_up(bits, codes, count, table, values);
}

LF_DEVICE uint32_t f32_result(float item) { return item != item ? LF_F32_NAN : lf_f32_bits(item); }

LF_DEVICE chunk narrowed(lf_type type, const float *items) {
    chunk words;
    LF_UNROLL
    for (int i = 0; i < 4; i++)
        words[i] = type == LF_F32 ? f32_result(items[i])
                                  : lf_f32_to_pair(type, items[2 * i], items[2 * i + 1]);
    return words;
}

LF_DEVICE chunk narrowed_halves(lf_type type, const float *items) {
    if (type == LF_BF16)
        return narrowed(LF_BF16, items);
    LF_KEEP_ELSE();
    return narrowed(LF_F16, items);
}

/* For f32, f16 or bf16, in any memory. */
LF_DEVICE void store_single(lf_type type, void *items, int64_t offset, float item) {
    if (type == LF_F32)
        ((uint32_t *)items)[offset] = f32_result(item);
    else
        ((uint16_t *)items)[offset] = (uint16_t)(type == LF_F16 ? lf_f32_to_pair(LF_F16, item, 0)
                                                                : lf_f32_to_pair(LF_BF16, item, 0));
}
