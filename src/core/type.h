/* What a type's value says about it, for host and device code. */
#pragma once

#include <lanefold/kernel/vendor/compiler.h>
#include <lanefold/tensor.h>

/* In bytes; 0 for the types of under 8 bits, padded or not. */
LF_INLINE uint32_t lf_item_size(lf_type type) { return (type >> 11) & 0x1F; }

/* The bits of memory that an item takes. */
LF_INLINE uint32_t lf_stored_bits(lf_type type) { return type & LF_PADDED ? 8 : type >> 8 & 0xFF; }
LF_INLINE bool lf_is_packed(lf_type type) { return lf_stored_bits(type) < 8; }

/* Whether the type is one of those that tensor.h calls storage formats. */
LF_INLINE bool lf_is_storage(lf_type type) {
    return (type & 0xFF) > (LF_BOOL & 0xFF) || lf_item_size(type) == 0;
}

LF_INLINE bool lf_is_signed(lf_type type) { return (type & 0xFF) == (LF_I8 & 0xFF); }
LF_INLINE bool lf_is_float(lf_type type) {
    return (type & 0xFF) == (LF_F32 & 0xFF) || type == LF_BF16;
}

LF_INLINE lf_type lf_unsigned_type(lf_type type) {
    return lf_is_signed(type) ? (lf_type)(type | (LF_U8 & 0xFF)) : type;
}

/* The unsigned type of the same size. */
LF_INLINE lf_type lf_sized_type(lf_type type) {
    return (lf_type)((type & ~0xFFU) | (LF_U8 & 0xFF));
}

/* The limits of an integer type or bool, extended to 64 bits. */
LF_INLINE uint64_t lf_highest_integer(lf_type type) {
    return type == LF_BOOL ? 1 : ~0ULL >> (64 - 8 * lf_item_size(type) + lf_is_signed(type));
}
LF_INLINE uint64_t lf_lowest_integer(lf_type type) {
    return lf_is_signed(type) ? ~lf_highest_integer(type) : 0;
}

/* Reads an aligned item of `size` bytes, extended with zeros. */
LF_INLINE uint64_t lf_load_bits(const void *item, uint32_t size) {
    switch (size) {
    case 1: return *(const uint8_t *)item;
    case 2: return *(const uint16_t *)item;
    case 4: return *(const uint32_t *)item;
    default: return *(const uint64_t *)item;
    }
}

LF_INLINE void lf_store_bits(void *item, uint32_t size, uint64_t bits) {
    switch (size) {
    case 1: *(uint8_t *)item = (uint8_t)bits; break;
    case 2: *(uint16_t *)item = (uint16_t)bits; break;
    case 4: *(uint32_t *)item = (uint32_t)bits; break;
    default: *(uint64_t *)item = bits;
    }
}
