/* What quantisation does to a tensor. */
#pragma once

#include <stddef.h>

typedef struct loss {
    size_t clipped; /* items beyond the largest value that their scale can give */
    size_t nans;    /* in the input */
    size_t spoiled; /* finite items that do not come back finite */
    /* The rest is over the items that are finite before and after. */
    size_t compared;
    double squares, squared_errors, largest_error;
} loss;

/* `limits` are the largest values, of either sign. */
loss measure_loss(const float *original, const float *restored, const float *limits, size_t count);

void add_loss(loss *total, const loss *more);

double rms_error(const loss *self);
double relative_error(const loss *self); /* that, over the RMS of the items */
