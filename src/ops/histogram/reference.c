/* The definition of every histogram: one sample at a time, by a division or a binary search. */
#include "backend/context.h"
#include "core/error.h"
#include "ops/histogram/plan.h"

/* Holds every sample and edge exactly. */
typedef long double number;
static_assert(__LDBL_MANT_DIG__ >= 64);

static number value_of(lf_type type, uint64_t bits) {
    if (!lf_type_is_float(type))
        return (number)lf_whole_value(type, bits);
    return type == LF_F64 ? lf_f64_from_bits(bits) : lf_decode(type, (uint32_t)bits);
}

static number edge_at(const lf_histogram_plan *plan, const lf_extent *extent, int64_t channel,
                      int64_t index) {
    const lf_edges *edges = &plan->edges;
    if (edges->data) {
        number edge = value_of(edges->type, lf_edge_bits(edges, channel, index));
        return lf_type_is_float(plan->type) ? (double)edge : edge;
    }
    double step = (extent->high - extent->low) / plan->bins;
    return lf_round_edge(plan->type,
                         index == plan->bins ? extent->high : (double)index * step + extent->low);
}

/* Gives -1 for a sample that is left out. */
static int64_t bin_of(const lf_histogram_plan *plan, const lf_extent *extent, int64_t channel,
                      uint64_t bits) {
    int64_t bins = plan->bins;
    if (extent->exact) {
        __int128 whole = lf_whole_value(plan->type, bits);
        if (whole < extent->first || whole > extent->last)
            return -1;
        if (extent->width == 0)
            return bins / 2;
        return LF_MINIMUM((int64_t)((whole - extent->first) * bins / extent->width), bins - 1);
    }
    number sample = value_of(plan->type, bits);
    if (!(sample >= edge_at(plan, extent, channel, 0) &&
          sample <= edge_at(plan, extent, channel, bins)))
        return -1;
    int64_t bin = 0;
    for (int64_t end = bins; end - bin > 1;) {
        int64_t middle = (bin + end) / 2;
        *(sample >= edge_at(plan, extent, channel, middle) ? &bin : &end) = middle;
    }
    return bin;
}

lf_status lf_histogram_reference(lf_context *context, const lf_histogram_plan *plan) {
    const lf_counts *counts = &plan->counts;
    int64_t length;
    if (context->dry_run)
        return LF_OK;
    LF_TRY(lf_histogram_check_data(plan, &length));
    for (int64_t channel = 0; channel < plan->channels; channel++) {
        lf_extent extent = plan->edges.data ? (lf_extent){} : lf_extent_of(plan, channel);
        for (int64_t bin = 0; bin < plan->bins; bin++)
            lf_store_bits(lf_count_at(counts, channel, bin), counts->size, 0);
        for (int64_t index = 0; index < length; index++) {
            const char *sample = plan->samples + channel * plan->channel_stride +
                                 lf_axes_locate(&plan->pooled, index).of[LF_INPUT];
            int64_t bin = bin_of(plan, &extent, channel, lf_load_bits(sample, plan->size));
            if (bin < 0)
                continue;
            char *count = lf_count_at(counts, channel, bin);
            lf_store_bits(count, counts->size, lf_load_bits(count, counts->size) + 1);
        }
    }
    return LF_OK;
}
