/* Rearranging bytes in one instruction. Device code. */
#pragma once

#include <stdint.h>

/* Two words' bytes, as the other arguments number them. */
typedef uint8_t word_bytes __attribute__((vector_size(4)));
#define PICK_BYTES(a, b, ...)                                                                      \
    ((uint32_t)__builtin_shufflevector((word_bytes)(a), (word_bytes)(b), __VA_ARGS__))
