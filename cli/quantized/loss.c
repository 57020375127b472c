#include "quantized/loss.h"

#include "base/common.h"

#include <lanefold/formats/basic.h>

#include <math.h>

#ifdef __x86_64__
#define FOR_EACH_ISA [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define FOR_EACH_ISA
#endif

/* An f32 scale is a rounded quotient, so its limit may fall just short of the item that set it. */
static const float SLACK = 1 + 0x1p-22F;

/* Squares are summed in f64, where none overflows, in whatever order vectorises. */
FOR_EACH_ISA static loss measure(const float *original, const float *restored, const float *limits,
                                 size_t count) {
    uint32_t clipped = 0, nans = 0, finite = 0, compared = 0, largest = 0;
    double squares = 0, squared_errors = 0;
    for (size_t i = 0; i < count; i++) {
#pragma clang fp reassociate(on)
        float item = fabsf(original[i]), error = fabsf(restored[i] - original[i]);
        bool counts = error < INFINITY;
        nans += item != item;
        finite += item < INFINITY;
        clipped += (item > fabsf(limits[i]) * SLACK) | (item == INFINITY);
        compared += counts;
        item = counts ? item : 0;
        error = counts ? error : 0;
        largest = MAX(largest, lf_f32_bits(error));
        squares += (double)item * item;
        squared_errors += (double)error * error;
    }
    return (loss){clipped, nans,           finite - compared,        compared,
                  squares, squared_errors, lf_f32_from_bits(largest)};
}

loss measure_loss(const float *original, const float *restored, const float *limits, size_t count) {
    loss total = {};
    for (size_t done = 0; done < count; done += INT32_MAX) {
        loss more =
            measure(original + done, restored + done, limits + done, MIN(count - done, INT32_MAX));
        add_loss(&total, &more);
    }
    return total;
}

void add_loss(loss *total, const loss *more) {
    total->clipped += more->clipped;
    total->nans += more->nans;
    total->spoiled += more->spoiled;
    total->compared += more->compared;
    total->squares += more->squares;
    total->squared_errors += more->squared_errors;
    total->largest_error = MAX(total->largest_error, more->largest_error);
}

double rms_error(const loss *self) {
    return self->compared ? sqrt(self->squared_errors / (double)self->compared) : 0;
}

double relative_error(const loss *self) {
    return self->squares > 0 ? sqrt(self->squared_errors / self->squares) : 0;
}
