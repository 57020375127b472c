/* The operators that both sides run. They are on integers, so both must give the same results. */
#pragma once

#include <lanefold/kernel/vendor/compiler.h>

#include <stddef.h>
#include <stdint.h>

LF_INLINE uint8_t add_bytes(uint8_t earlier, uint8_t later) { return (uint8_t)(earlier + later); }
LF_INLINE uint32_t add_words(uint32_t earlier, uint32_t later) { return earlier + later; }

typedef struct affine {
    uint32_t scale, shift;
} affine;

LF_INLINE affine compose(affine earlier, affine later) {
    affine both = {later.scale * earlier.scale, later.scale * earlier.shift + later.shift};
    return both;
}

LF_INLINE void multiply(const uint32_t *left, const uint32_t *right, uint32_t *product, int side) {
    LF_UNROLL
    for (int at = 0; at < side * side; at++) {
        product[at] = 0;
        LF_UNROLL
        for (int i = 0; i < side; i++)
            product[at] += left[at / side * side + i] * right[i * side + at % side];
    }
}

typedef struct __attribute__((aligned(16))) matrix2 {
    uint32_t entries[4];
} matrix2;

typedef struct matrix3 {
    uint32_t entries[9];
} matrix3;

LF_INLINE matrix2 multiply2(matrix2 left, matrix2 right) {
    matrix2 product;
    multiply(left.entries, right.entries, product.entries, 2);
    return product;
}

LF_INLINE matrix3 multiply3(matrix3 left, matrix3 right) {
    matrix3 product;
    multiply(left.entries, right.entries, product.entries, 3);
    return product;
}

/* The module, the item, the function and a matrix's side. CMakeLists.txt lists the same. */
#define OPERATORS(F)                                                                               \
    F(commutative_sum_u8, uint8_t, add_bytes, 1)                                                   \
    F(commutative_sum_u32, uint32_t, add_words, 1)                                                 \
    F(ordered_sum_u32, uint32_t, add_words, 1)                                                     \
    F(affine_u32, affine, compose, 1)                                                              \
    F(matrix_2_by_2, matrix2, multiply2, 2)                                                        \
    F(matrix_3_by_3, matrix3, multiply3, 3)

/* As in CUB, a null `scratch` asks for its size. Returns a CUDA error. */
typedef int peer(void *scratch, size_t *bytes, const void *input, void *output, int count,
                 bool scans);
