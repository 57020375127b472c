/* What the ranges of even bins mean, and the checks of data that the host can read. */
#include "core/error.h"
#include "ops/histogram/plan.h"

#include <inttypes.h>

static lf_type type_of_ends(const lf_bin_range *range) {
    return range->type ? range->type : LF_F64;
}

lf_status lf_range_check(const lf_bin_range *range, int64_t index) {
    lf_type type = type_of_ends(range);
    if (type != LF_F64 && type != LF_I64 && type != LF_U64)
        return LF_FAIL(LF_ERROR_TYPE, "ranges[%" PRId64 "] must be f64, i64 or u64, not %s", index,
                       lf_type_name(type) ?: "an unknown type");
    double low = lf_edge_value(type, range->low.u64), high = lf_edge_value(type, range->high.u64);
    lf_edges ends = {(const char *)&range->low, sizeof range->low, 0, type};
    if (!__builtin_isfinite(high - low))
        return LF_FAIL(LF_ERROR_ARGUMENT,
                       "ranges[%" PRId64 "] is %g to %g, but must have a finite width", index, low,
                       high);
    if (!lf_edges_rise(&ends, 0, 0))
        return LF_FAIL(LF_ERROR_ARGUMENT,
                       "ranges[%" PRId64 "] is %.17g to %.17g, but must not fall", index, low,
                       high);
    return LF_OK;
}

static bool read_whole(lf_type type, lf_bin_range_end end, __int128 *value) {
    if (type != LF_F64) {
        *value = lf_whole_value(type, end.u64);
        return true;
    }
    if (end.f64 < -0x1p63 || end.f64 > 0x1p64)
        return false;
    *value = (__int128)end.f64;
    return (double)*value == end.f64;
}

lf_extent lf_extent_of(const lf_histogram_plan *plan, int64_t channel) {
    if (plan->range_count == 0)
        return (lf_extent){.exact = true, .last = plan->bins - 1, .width = plan->bins};
    const lf_bin_range *range = &plan->ranges[plan->range_count > 1 ? channel : 0];
    lf_type type = type_of_ends(range);
    lf_extent extent = {lf_edge_value(type, range->low.u64), lf_edge_value(type, range->high.u64)};
    if (extent.low == extent.high) {
        extent.low -= 0.5;
        extent.high += 0.5;
    }
    if (!lf_type_is_float(plan->type) && read_whole(type, range->low, &extent.first) &&
        read_whole(type, range->high, &extent.last)) {
        extent.width = extent.last - extent.first;
        extent.exact = extent.width <= (__int128)1 << 64;
    }
    return extent;
}

static lf_status check_edges(const lf_edges *edges, int64_t channel, uint32_t bins) {
    for (uint32_t bin = 0; bin < bins; bin++)
        if (!lf_edges_rise(edges, channel, bin))
            return LF_FAIL(
                LF_ERROR_ARGUMENT,
                "edges[%u] is %.17g and edges[%u] is %.17g in channel %" PRId64
                ", but edges must never fall or be NaN",
                bin, lf_edge_value(edges->type, lf_edge_bits(edges, channel, bin)), bin + 1,
                lf_edge_value(edges->type, lf_edge_bits(edges, channel, bin + 1)), channel);
    return LF_OK;
}

lf_status lf_histogram_check_data(const lf_histogram_plan *plan, int64_t *length) {
    LF_TRY(lf_segments_check(&plan->count, 0, plan->count.count));
    *length = plan->count.offsets ? lf_segments_given(&plan->count, 1) : plan->length;
    int64_t rows = !plan->edges.data ? 0 : plan->edges.channel_stride ? plan->channels : 1;
    for (int64_t channel = 0; channel < rows; channel++)
        LF_TRY(check_edges(&plan->edges, channel, plan->bins));
    return LF_OK;
}
