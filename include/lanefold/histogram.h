/* Histograms. docs/histogram.md defines every result.
 *
 * Samples may have any type but a packed one, and any shape and strides. `counts` has the shape
 * (bins), or (channels, bins) for a histogram of each channel, with 1 to 2^24 bins. It is i64 or
 * u64; or i32 or u32 if those can count a channel's samples. Every count is written. NaNs, and
 * samples that no bin holds, are left out. */
#ifndef LANEFOLD_HISTOGRAM_H
#define LANEFOLD_HISTOGRAM_H

#include "context.h"
#include "tensor.h"

#define LF_MAX_BINS (1 << 24)

typedef union lf_bin_range_end {
    double f64;
    int64_t i64;
    uint64_t u64;
} lf_bin_range_end;

/* Both ends belong to it. As in NumPy, equal ends are moved apart by a half each. */
typedef struct lf_bin_range {
    lf_bin_range_end low, high;
    lf_type type; /* of the ends: LF_F64, LF_I64 or LF_U64; default: LF_F64 */
} lf_bin_range;

typedef struct lf_histogram_options {
    size_t size; /* sizeof(lf_histogram_options) */
    /* The samples' axis of channels, where `counts` has two axes; negative from the end. */
    int32_t channel_axis;
    /* Takes the first `count` of 1-D samples. One i32 or i64, which stays on the device. */
    const lf_tensor *count;
} lf_histogram_options;

/* Bins of equal width. `ranges` lies in host memory, and has one range for all channels or one for
 * each. Integer samples in a range with whole ends are placed by exact arithmetic, and others by
 * the edges that numpy.histogram computes. */
LF_API lf_status lf_histogram_even(lf_context *context, const lf_tensor *samples,
                                   const lf_bin_range *ranges, int64_t range_count,
                                   const lf_tensor *counts, const lf_histogram_options *options);

/* Bin i holds the samples from edges[i] up to edges[i + 1], which only the last bin includes.
 * `edges` lies on the device, has the shape (bins + 1) or (channels, bins + 1), and never falls.
 * Its type need not be the samples', but is no storage format. */
LF_API lf_status lf_histogram_edges(lf_context *context, const lf_tensor *samples,
                                    const lf_tensor *edges, const lf_tensor *counts,
                                    const lf_histogram_options *options);

/* Bin i holds the samples that equal i, which are integers or bools. */
LF_API lf_status lf_bincount(lf_context *context, const lf_tensor *samples, const lf_tensor *counts,
                             const lf_histogram_options *options);

#endif
