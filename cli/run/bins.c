#include "run/bins.h"

#include "base/fail.h"
#include "base/item.h"

#include <lanefold/reduce.h>

#include <math.h>

static lf_status copy_and_wait(const processor *on, void *to, const void *from, size_t bytes) {
    lf_status status = lf_copy(on->context, to, from, bytes);
    return status == LF_OK ? lf_synchronize(on->context) : status;
}

static lf_status find_extremes(const processor *on, const array *samples, lf_type type,
                               lf_bin_range_end ends[2]) {
    lf_tensor input = array_view(samples, on->device), least = {.device = on->device, .type = type};
    lf_status status = lf_allocate(on->context, 2 * sizeof *ends, &least.data);
    lf_tensor greatest = least;
    greatest.byte_offset = sizeof *ends;
    lf_reduce_options options = {sizeof options, .nan = is_float(input.type) ? LF_NAN_IGNORE : 0};
    if (status == LF_OK) /* for a dry run, which writes nothing */
        status = lf_copy(on->context, least.data, ends, 2 * sizeof *ends);
    if (status == LF_OK)
        status = lf_reduce_pair(on->context, LF_MIN, LF_MAX, &input, &least, &greatest, &options);
    if (status == LF_OK)
        status = copy_and_wait(on, ends, least.data, 2 * sizeof *ends);
    lf_free(on->context, least.data);
    return status;
}

lf_status find_range(const processor *on, const array *samples, lf_bin_range *range) {
    lf_type type = is_float(samples->type)                 ? LF_F64
                   : kind_of(samples->type) == KIND_SIGNED ? LF_I64
                                                           : LF_U64;
    lf_bin_range_end ends[2] = {};
    *range = (lf_bin_range){.low.f64 = 0, .high.f64 = 1};
    if (array_items(samples) == 0)
        return LF_OK;
    lf_status status = find_extremes(on, samples, type, ends);
    if (status == LF_OK && type == LF_F64 && (isinf(ends[0].f64) || isinf(ends[1].f64)))
        return refuse_data("an item is infinite, so give --range or --edges");
    if (type != LF_F64 || !isnan(ends->f64))
        *range = (lf_bin_range){ends[0], ends[1], type};
    return status;
}

static double end_as_double(lf_bin_range_end end, lf_type type) {
    return type == LF_I64 ? (double)end.i64 : type == LF_U64 ? (double)end.u64 : end.f64;
}

lf_type edge_type_for(lf_type samples) {
    if (!is_float(samples))
        return LF_F64;
    return samples == LF_F64 || samples == LF_F16 ? samples : LF_F32;
}

lf_status write_edges(const processor *on, const lf_bin_range *range, const lf_tensor *edges) {
    double low = end_as_double(range->low, range->type);
    double high = end_as_double(range->high, range->type);
    if (low == high) {
        low -= 0.5;
        high += 0.5;
    }
    array host = {edges->type, 1, {*edges->shape}};
    array_allocate(&host);
    int64_t bins = *host.shape - 1;
    for (int64_t i = 0; i <= bins; i++) {
        double edge = i < bins ? (double)i * ((high - low) / (double)bins) + low : high;
        set_item(host.type, host.data, i, item_from_double(host.type, edge));
    }
    lf_status status = copy_and_wait(on, edges->data, host.data, array_bytes(&host));
    array_free(&host);
    return status;
}
