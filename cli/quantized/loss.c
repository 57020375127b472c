#include "quantized/loss.h"

#include "base/common.h"

#include <lanefold/formats/basic.h>

#include <math.h>

#ifdef __x86_64__
#define FOR_EACH_ISA [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define FOR_EACH_ISA
#endif

enum { LANES = 16, BATCH = 256 * LANES };

/* Unaligned. The lanes are the same on every machine, and so are the sums. */
typedef float floats [[gnu::vector_size(LANES * 4), gnu::aligned(4)]];
typedef uint32_t words [[gnu::vector_size(LANES * 4), gnu::aligned(4)]];
typedef uint16_t halves [[gnu::vector_size(LANES * 2), gnu::aligned(2)]];

/* An f32 scale is a rounded quotient, so its limit may fall just short of the item that set it. */
static const float SLACK = 1 + 0x1p-21F;

FOR_EACH_ISA static void spread(float *restrict to, const float *scales, const int64_t shape[3],
                                size_t block, float factor) {
    size_t lines = (size_t)shape[1], inner = (size_t)shape[2];
    for (int64_t slab = 0; slab < shape[0]; slab++)
        for (size_t start = 0; start < lines; start += block, scales += inner) {
            size_t count = MIN(block, lines - start), line = 0;
            for (; inner == 1 && line + LANES <= count; line += LANES, to += LANES)
                *(floats *)to = (floats){} + fabsf(*scales * factor);
            for (; line < count; line++)
                for (size_t i = 0; i < inner; i++)
                    *to++ = fabsf(scales[i] * factor);
        }
}

void spread_limits(const array *limits, const float *scales, size_t block, float factor) {
    if (array_items(limits) > 0)
        spread(limits->data, scales, limits->shape, block, factor * SLACK);
}

/* Takes any items. Squares are summed in f64, where none overflows or vanishes. */
static loss measure_each(const array *original, const float *restored, const float *limits,
                         size_t start, size_t end) {
    loss sum = {};
    for (size_t i = start; i < end; i++) {
        float item = original->type == LF_BF16 ? lf_bf16_to_f32(((uint16_t *)original->data)[i])
                                               : ((float *)original->data)[i];
        double error = fabs((double)restored[i] - item);
        sum.nans += isnan(item) != 0;
        sum.clipped += fabsf(item) > limits[i] || isinf(item);
        sum.spoiled += isfinite(item) && !isfinite(error);
        if (isfinite(error)) {
            sum.compared++;
            sum.squares += (double)item * item;
            sum.squared_errors += error * error;
            sum.largest_error = MAX(sum.largest_error, error);
        }
    }
    return sum;
}

/* Takes whole vectors, and sums in f32. Returns false if that did not do: an item is not finite,
 * or the squares are too large or too small. */
FOR_EACH_ISA static bool measure_vectors(const array *original, const float *restored,
                                         const float *limits, size_t start, size_t end, loss *sum) {
    floats squares = {}, squared_errors = {};
    words largest = {}, clipped = {}, bits = {};
    for (size_t i = start; i < end; i += LANES) {
        words item =
            original->type == LF_BF16
                ? __builtin_convertvector(*(halves *)((uint16_t *)original->data + i), words) << 16
                : *(words *)((float *)original->data + i);
        floats error = __builtin_elementwise_abs(*(floats *)(restored + i) - (floats)item);
        clipped -= (words)(__builtin_elementwise_abs((floats)item) > *(floats *)(limits + i));
        largest = __builtin_elementwise_max(largest, (words)error);
        squares += (floats)item * (floats)item;
        squared_errors += error * error;
        bits |= item;
    }
    *sum = (loss){__builtin_reduce_add(clipped), .compared = end - start,
                  .largest_error = lf_f32_from_bits(__builtin_reduce_max(largest))};
    for (int lane = 0; lane < LANES; lane++) {
        sum->squares += squares[lane];
        sum->squared_errors += squared_errors[lane];
    }
    return isfinite(sum->squares + sum->squared_errors) &&
           (sum->squares > 0x1p-80 || __builtin_reduce_or(bits) << 1 == 0) &&
           (sum->squared_errors > 0x1p-80 || sum->largest_error == 0);
}

loss measure_loss(const array *original, const float *restored, const float *limits) {
    size_t count = array_items(original), whole = count - count % LANES;
    loss total = measure_each(original, restored, limits, whole, count), more;
    for (size_t start = 0; start < whole; start += BATCH) {
        size_t end = MIN(start + BATCH, whole);
        if (!measure_vectors(original, restored, limits, start, end, &more))
            more = measure_each(original, restored, limits, start, end);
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
