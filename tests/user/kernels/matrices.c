/* The product of square matrices of SIDE rows, whose entries are of the type ENTRY. */
#include <lanefold/kernel/vendor/compiler.h>

#include <stdint.h>

typedef struct matrix {
    ENTRY entries[SIDE][SIDE];
} matrix;

LF_INLINE matrix multiply(matrix left, matrix right) {
    matrix product = {};
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            for (int i = 0; i < SIDE; i++)
                product.entries[row][column] += left.entries[row][i] * right.entries[i][column];
    return product;
}

#define LF_ITEM matrix
#define LF_COMBINE multiply
#include <lanefold/kernel/custom/operator.h>
