/* What the program and its kernel share. */
#pragma once

#include <stdint.h>

enum { TILE = 32 }; /* rows and columns */

typedef struct transposition {
    const float *input;
    float *output;
    int64_t rows, columns; /* of the input */
} transposition;
