/* Units of a constant size, up to a word. Device code. */
#pragma once

#include "ops/gather/gpu/spot.h"
#include "ops/gather/gpu/word.h"

LF_DEVICE word filled(uint64_t fill) {
    return (word){(uint32_t)fill, (uint32_t)(fill >> 32), (uint32_t)fill, (uint32_t)(fill >> 32)};
}

LF_DEVICE word load_unit(uintptr_t address, uint32_t size) {
    return size == LF_WORD_BYTES ? *(const LF_GLOBAL word *)address
                                 : filled(load_at(address, size));
}

LF_DEVICE void store_unit(uintptr_t address, uint32_t size, word unit) {
    if (size == LF_WORD_BYTES)
        *(LF_GLOBAL word *)address = unit;
    else
        store_at(address, size, (uint64_t)unit[1] << 32 | unit[0]);
}
