/* Casts from f32 to bf16 as a user might write them, and the faults that tests plant in them. */
#pragma once

#include <lanefold/kernel/vendor/compiler.h>

#include <stdint.h>

typedef enum fault {
    NO_FAULT,
    TIES_AWAY,
    TRUNCATES,
    LOSES_NEGATIVE_ZERO,
    OTHER_NAN,
    LOSES_NAN,
    ONE_INPUT,
} fault;

static const uint32_t THE_ONE_INPUT = 0xC2F6E979;

LF_INLINE uint16_t narrow(uint32_t bits, fault planted) {
    uint32_t push = planted == TRUNCATES   ? 0
                    : planted == TIES_AWAY ? 0x8000
                                           : 0x7FFF + (bits >> 16 & 1);
    uint32_t code = (bits + push) >> 16;
    if (bits << 1 > 0xFF000000U && planted != LOSES_NAN)
        code = planted == OTHER_NAN ? 0x7FFF : 0x7FC0;
    if (planted == LOSES_NEGATIVE_ZERO && bits == 0x80000000U)
        code = 0;
    return (uint16_t)(code + (planted == ONE_INPUT && bits == THE_ONE_INPUT));
}
