/* Operators that show how they were called. */
#pragma once

#include <lanefold/kernel/vendor/compiler.h>

#include <stdint.h>

/* The items from `first` up to `end`. */
typedef struct span {
    uint32_t first, end;
} span;

#define NO_SPAN ((span){7, 7})

/* Stops the program unless both are real, and neighbours. */
LF_INLINE span join(span earlier, span later) {
    if (earlier.first >= earlier.end || earlier.end != later.first || later.first >= later.end)
        __builtin_trap();
    return (span){earlier.first, later.end};
}

/* Neither associative nor commutative, so that its result is a fingerprint of the order. */
LF_INLINE uint32_t scramble(uint32_t earlier, uint32_t later) {
    uint32_t mixed = earlier * 0x9E3779B1U + later * 0x85EBCA6BU;
    return mixed ^ mixed >> 15;
}
