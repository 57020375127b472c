/* What all of the checker uses, on the host and in kernels. */
#pragma once

#include <lanefold/check.h>
#include <lanefold/kernel/vendor/compiler.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* A batch has a multiple of so many items. */
enum { BATCH_STEP = 64 };

/* For the host alone. */
LF_INLINE int32_t operands_of(const lf_check_task *task) {
    return task->function ? lf_function_describe(task->function)->inputs : 1;
}

/* `count` is 1 to 64. */
LF_INLINE uint64_t low_bits(uint32_t count) { return ~0ULL >> (64 - count); }

/* The bytes that hold an item of so many bits when it is not packed. */
LF_INLINE uint32_t width_of(uint32_t bits) { return (bits + 7) / 8; }

LF_INLINE uint64_t load_item(const void *items, uint32_t width, size_t index) {
    switch (width) {
    case 1: return ((const uint8_t *)items)[index];
    case 2: return ((const uint16_t *)items)[index];
    case 4: return ((const uint32_t *)items)[index];
    default: return ((const uint64_t *)items)[index];
    }
}

LF_INLINE void store_item(void *items, uint32_t width, size_t index, uint64_t code) {
    switch (width) {
    case 1: ((uint8_t *)items)[index] = (uint8_t)code; break;
    case 2: ((uint16_t *)items)[index] = (uint16_t)code; break;
    case 4: ((uint32_t *)items)[index] = (uint32_t)code; break;
    default: ((uint64_t *)items)[index] = code;
    }
}

/* Items 2 * pair and 2 * pair + 1, by one store where they fit a word. */
LF_INLINE void store_pair(void *items, uint32_t width, size_t pair, uint64_t low, uint64_t high) {
    if (width > 2) {
        store_item(items, width, 2 * pair, low);
        store_item(items, width, 2 * pair + 1, high);
    } else {
        uint32_t both = (uint32_t)(low & low_bits(8 * width)) | (uint32_t)high << 8 * width;
        store_item(items, 2 * width, pair, both);
    }
}

/* The item at `index` of an array that may be packed. */
LF_INLINE uint64_t load_packed(const void *items, uint32_t bits, size_t index) {
    if (bits >= 8)
        return load_item(items, bits / 8, index);
    const uint8_t *first = (const uint8_t *)items + index * bits / 8;
    uint32_t offset = (uint32_t)(index * bits % 8);
    uint32_t both = first[0] | (offset + bits > 8 ? (uint32_t)first[1] << 8 : 0);
    return both >> offset & low_bits(bits);
}

/* Packs four codes of 4 or 6 bits, each of which has a byte of `codes`. */
LF_INLINE uint32_t squeeze(uint32_t codes, uint32_t bits) {
    uint32_t pairs = (codes & 0x00FF00FFU) | (codes & 0xFF00FF00U) >> (8 - bits);
    return (pairs & 0xFFFFU) | pairs >> 16 << 2 * bits;
}
