/* What quantisation does to a tensor. */
#pragma once

#include "base/array.h"

typedef struct loss {
    size_t clipped; /* items beyond the largest value that their scale can give */
    size_t nans;    /* in the input */
    size_t spoiled; /* finite items that do not come back finite */
    /* The rest is over the items that are finite before and after. */
    size_t compared;
    double squares, squared_errors, largest_error;
} loss;

/* Gives each item of `limits`, f32 of shape (slabs, lines, inner), the magnitude of its scale times
 * `factor`. The scales are f32 too, and `block` lines share them. */
void spread_limits(const array *limits, const float *scales, size_t block, float factor);

/* `original` is f32 or bf16. `limits` are the largest magnitudes that its items can be given. */
loss measure_loss(const array *original, const float *restored, const float *limits);

void add_loss(loss *total, const loss *more);

double rms_error(const loss *self);
double relative_error(const loss *self); /* that, over the RMS of the items */
