/* Copying at any alignment. A thread makes one aligned word of 16 bytes of the output, from the two
 * aligned words of the input that hold its bytes. Device code.
 *
 *     input     |. . . a b c d e|f g h i j k l m|
 *     output          |a b c d e f g h|                 (words of 8 here)
 */
#pragma once

#include "core/arithmetic.h"
#include "ops/gather/gpu/tuning.h"

#include <lanefold/kernel/vendor/global.h>

typedef LF_FOUR_WORDS word;

/* The bytes from `first` up to `end` of an output word, which may be none. */
typedef struct transfer {
    uintptr_t to, from; /* of the word's byte 0 */
    int32_t first, end;
} transfer;

typedef struct word_pair {
    word low, high;
} word_pair;

/* For word `number` of a row that starts at `to` and `from`. */
LF_DEVICE transfer transfer_of(uintptr_t to, uintptr_t from, int64_t bytes, int64_t number) {
    int32_t skew = (int32_t)(to % LF_WORD_BYTES);
    int64_t start = number * LF_WORD_BYTES - skew;
    return (transfer){to + (uintptr_t)start, from + (uintptr_t)start, number == 0 ? skew : 0,
                      (int32_t)LF_MINIMUM(bytes - start, LF_WORD_BYTES)};
}

/* At an end of the input, where a whole word might not be the caller's. */
LF_DEVICE word_pair load_bytes(transfer self) {
    unsigned __int128 halves[2] = {};
    LF_ROLLED
    for (int32_t i = self.first; i < self.end; i++) {
        uintptr_t address = self.from + (uintptr_t)i;
        unsigned __int128 byte = (unsigned __int128)*(const LF_GLOBAL uint8_t *)address
                                 << address % LF_WORD_BYTES * 8;
        bool high = (address ^ self.from) & LF_WORD_BYTES;
        halves[0] |= high ? 0 : byte;
        halves[1] |= high ? byte : 0;
    }
    return (word_pair){__builtin_bit_cast(word, halves[0]), __builtin_bit_cast(word, halves[1])};
}

/* Reads nothing outside `low` to `high`. */
LF_DEVICE word_pair load_pair(transfer self, const char *low, const char *high) {
    int32_t skew = (int32_t)(self.from % LF_WORD_BYTES);
    uintptr_t start = self.from - (uintptr_t)skew;
    word_pair pair = {};
    if (self.first >= self.end)
        return pair;
    uintptr_t room = (uintptr_t)LF_MAXIMUM(high - low - (ptrdiff_t)sizeof pair + 1, 0);
    if (__builtin_expect(start - (uintptr_t)low >= room, false))
        return load_bytes(self);
    if (skew + self.first < LF_WORD_BYTES)
        pair.low = *(const LF_GLOBAL word *)start;
    if (skew + self.end > LF_WORD_BYTES)
        pair.high = *(const LF_GLOBAL word *)(start + LF_WORD_BYTES);
    return pair;
}

LF_DEVICE word align_pair(transfer self, word_pair pair) {
    uint32_t skew = (uint32_t)self.from;
    word low = skew & 8 ? __builtin_shufflevector(pair.low, pair.high, 2, 3, 4, 5) : pair.low;
    word high = skew & 8 ? __builtin_shufflevector(pair.high, pair.high, 2, 3, 2, 3) : pair.high;
    word first = skew & 4 ? __builtin_shufflevector(low, high, 1, 2, 3, 4) : low;
    word rest = skew & 4 ? __builtin_shufflevector(high, high, 1, 1, 1, 1) : high;
    word second = __builtin_shufflevector(first, rest, 1, 2, 3, 4);
    return __builtin_elementwise_fshr(second, first, (word){} + skew * 8);
}

/* The bytes from `first` up to `end`, which are fewer than four and lie in one part. */
LF_DEVICE void store_few(uintptr_t to, word value, int32_t first, int32_t end) {
    value = first & 8 ? value : __builtin_shufflevector(value, value, 2, 3, 0, 1);
    uint32_t part = (uint32_t)(((uint64_t)value[3] << 32 | value[2]) >> (first & 7) * 8);
    LF_GLOBAL uint8_t *bytes = (LF_GLOBAL uint8_t *)(to + (uintptr_t)first);
    LF_UNROLL
    for (int32_t i = 0; i < 3; i++)
        if (i < end - first)
            bytes[i] = (uint8_t)(part >> 8 * i);
}

LF_DEVICE void store_word(transfer self, word value) {
    if (self.end - self.first == LF_WORD_BYTES) {
        *(LF_GLOBAL word *)self.to = value;
        return;
    }
    if (self.first >= self.end)
        return;
    LF_UNROLL
    for (int32_t i = 0; i < 4; i++)
        if (self.first <= 4 * i && 4 * i + 4 <= self.end)
            ((LF_GLOBAL uint32_t *)self.to)[i] = value[i];
    if ((self.first | self.end) & 3) {
        int32_t inner = LF_MINIMUM((self.first + 3) & ~3, self.end);
        store_few(self.to, value, self.first, inner);
        store_few(self.to, value, LF_MAXIMUM(self.end & ~3, inner), self.end);
    }
}
