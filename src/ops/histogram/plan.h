/* A checked and normalised histogram, as every back end receives it. */
#pragma once

#include "core/axes.h"
#include "ops/common/segments.h"
#include "ops/histogram/binning.h"

#include <lanefold/histogram.h>

/* Strides are in bytes. With neither ranges nor edges, it is a bincount. */
typedef struct lf_histogram_plan {
    lf_type type;  /* of the samples */
    uint32_t size; /* of one: 1, 2, 4 or 8 */
    const char *samples;
    lf_axes pooled; /* the axes of one channel; no stride is negative unless there is a count */
    int64_t length; /* a channel's samples, which may be none */
    int64_t channels, channel_stride; /* at least one channel */
    lf_segments count;
    uint32_t bins;
    const lf_bin_range *ranges;
    int64_t range_count; /* 0, 1 or `channels` */
    lf_edges edges;
    lf_counts counts;
} lf_histogram_plan;

/* The range of one channel's even bins. */
typedef struct lf_extent {
    double low, high; /* apart, if they were given equal */
    /* Integer samples are placed by exact arithmetic on the fields below. */
    bool exact;
    __int128 first, last; /* the least and the greatest value that counts */
    __int128 width;       /* of all bins together: at most 2^64, and 0 if the ends were equal */
} lf_extent;

lf_status lf_range_check(const lf_bin_range *range, int64_t index);

/* For a plan with no edges. */
lf_extent lf_extent_of(const lf_histogram_plan *plan, int64_t channel);

/* Its edges start at that channel's. */
lf_binning lf_binning_of(const lf_histogram_plan *plan, int64_t channel, lf_bin_rule *rule);

/* The most that rounding for float samples can move an even edge, in bins. */
double lf_edge_error(lf_type type, const lf_bin_rule *rule);

/* Checks the count and the edges, which the host must be able to read, and gives the number of
 * samples to take from each channel. */
lf_status lf_histogram_check_data(const lf_histogram_plan *plan, int64_t *length);

/* Each of these honours a dry run. */
lf_status lf_histogram_reference(lf_context *context, const lf_histogram_plan *plan);
lf_status lf_histogram_gpu(lf_context *context, const lf_histogram_plan *plan);
lf_status lf_histogram_cpu(lf_context *context, const lf_histogram_plan *plan);
