/* The wide side of quantisation: staging items, and their peak. Device code. */
#pragma once

#include "ops/quantize/gpu/walk.h"

#include <lanefold/formats/lanes.h>

enum { CHUNK = 16 }; /* bytes */
typedef uint32_t chunk __attribute__((vector_size(CHUNK)));

LF_DEVICE int32_t chunk_items(lf_type type) { return lf_item_size(type) == 2 ? 8 : 4; }

LF_DEVICE bool is_aligned(const char *address, uint32_t bytes) {
    return ((uint32_t)(uintptr_t)address & (bytes - 1)) == 0;
}

LF_DEVICE void gather_as(uint32_t size, int32_t count, const char *first, int64_t stride,
                         range wanted, chunk *chunks) {
    int32_t each = size == 2 ? 8 : 4;
    LF_KEEP_BRANCH(size);
    LF_FORGET(wanted.to);
    first += wanted.from * stride * size;
    LF_UNROLL
    for (int32_t i = 0; i < count * each; i++) {
        if (i > wanted.from && i < wanted.to)
            first += stride * size;
        uint64_t bits = lf_load_bits(first, size);
        uint32_t word = size == 8 ? lf_f32_bits(lf_wide_value(LF_F64, bits)) : (uint32_t)bits;
        if (size == 2 && i % 2)
            chunks[i / each][i % each / 2] |= word << 16;
        else
            chunks[i / each][i % each * 4 / each] = word;
    }
}

/* Fills a constant count of chunks item by item, in which the nearest wanted item stands in for
 * any other. Some must be wanted. */
LF_DEVICE void gather(lf_type type, int32_t count, const char *first, int64_t stride, range wanted,
                      chunk *chunks) {
    if (lf_item_size(type) == 2)
        gather_as(2, count, first, stride, wanted, chunks);
    else if (type == LF_F32)
        gather_as(4, count, first, stride, wanted, chunks);
    else
        gather_as(8, count, first, stride, wanted, chunks);
}

LF_DEVICE void unpack_chunks(lf_type type, const chunk *staged, float *items) {
    chunk first = staged[0], second = type == LF_F32 ? staged[1] : first;
    LF_UNROLL
    for (int i = 0; i < LF_GROUP; i++)
        items[i] = lf_decode(type, type != LF_F32 ? first[i / 2] >> i % 2 * 16
                                   : i < 4        ? first[i % 4]
                                                  : second[i % 4]);
}

LF_DEVICE void unpack_as(lf_type type, const chunk *staged, float *items) {
    LF_KEEP_BRANCH(type);
    unpack_chunks(type, staged, items);
}

/* The values of a staged group. */
LF_DEVICE void unpack(lf_type type, const chunk *staged, float *items) {
    if (type == LF_BF16)
        unpack_as(LF_BF16, staged, items);
    else if (type == LF_F16)
        unpack_as(LF_F16, staged, items);
    else
        unpack_as(LF_F32, staged, items);
}

/* Items of f32, f16 or bf16, in any memory. */
typedef struct spaced_items {
    const void *first;
    int64_t stride;
} spaced_items;

LF_DEVICE float spaced_item(lf_type type, spaced_items items, int32_t i) {
    if (staged_size(type) == 4)
        return ((const float *)items.first)[i * items.stride];
    return lf_half_to_f32(type, ((const uint16_t *)items.first)[i * items.stride]);
}

/* Finds a peak without widening or testing items, and so two at a time if they have 16 bits. An
 * item's key is its bits with the sign set, less those of infinity. Only finite items have positive
 * keys, and only NaN has an unsigned key above the sign bit. */
typedef struct tally {
    uint32_t signed_most, unsigned_most;
} tally;

LF_DEVICE uint32_t greater_halves(bool is_signed, uint32_t a, uint32_t b) {
    typedef int16_t signed_pair __attribute__((vector_size(4)));
    typedef uint16_t unsigned_pair __attribute__((vector_size(4)));
    return is_signed ? (uint32_t)LF_MAXIMUM((signed_pair)a, (signed_pair)b)
                     : (uint32_t)LF_MAXIMUM((unsigned_pair)a, (unsigned_pair)b);
}

LF_DEVICE void tally_chunk(lf_type type, chunk items, tally *self) {
    if (staged_size(type) == 2) {
        LF_KEEP_BRANCH(2);
        LF_UNROLL
        for (int i = 0; i < 4; i++) {
            uint32_t keys = (items[i] | 0x80008000U) - lf_infinity_code(type) * 0x10001;
            self->signed_most = greater_halves(true, self->signed_most, keys);
            self->unsigned_most = greater_halves(false, self->unsigned_most, keys);
        }
        return;
    }
    LF_KEEP_BRANCH(4);
    LF_UNROLL
    for (int i = 0; i < 4; i++) {
        uint32_t key = (items[i] | 0x80000000U) - LF_INFINITY_BITS;
        self->signed_most = (uint32_t)LF_MAXIMUM((int32_t)self->signed_most, (int32_t)key);
        self->unsigned_most = lf_greater(self->unsigned_most, key);
    }
}

LF_DEVICE uint32_t peak_from_keys(lf_type type, uint32_t signed_most, uint32_t unsigned_most) {
    uint32_t sign = lf_format_of(type).sign, zero = sign - lf_infinity_code(type);
    uint32_t finite = lf_f32_bits(lf_decode(type, lf_greater(signed_most, zero) - zero));
    return unsigned_most > sign ? LF_F32_NAN : finite;
}

LF_DEVICE uint32_t tallied_peak(lf_type type, tally self, bool ignores_nan) {
    if (staged_size(type) == 4)
        return peak_from_keys(LF_F32, self.signed_most, ignores_nan ? 0 : self.unsigned_most);
    uint32_t finite = lf_greater(self.signed_most >> 16, self.signed_most & 0xFFFF);
    uint32_t any = lf_greater(self.unsigned_most >> 16, self.unsigned_most & 0xFFFF);
    return type == LF_F16 ? peak_from_keys(LF_F16, finite, ignores_nan ? 0 : any)
                          : peak_from_keys(LF_BF16, finite, ignores_nan ? 0 : any);
}
