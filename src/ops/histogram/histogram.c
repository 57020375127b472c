/* The entry points of histograms: check, normalise the shape, and hand the plan to a back end. */
#include "backend/context.h"
#include "backend/cpu/intrinsics.h"
#include "core/error.h"
#include "core/options.h"
#include "ops/histogram/plan.h"

#include <inttypes.h>

typedef struct operands {
    lf_view samples, counts, count;
} operands;

static lf_status plan_counts(const lf_view *counts, lf_histogram_plan *plan) {
    lf_type type = lf_unsigned_type(counts->type);
    if (type != LF_U32 && type != LF_U64)
        return LF_FAIL(LF_ERROR_TYPE, "counts must be i32, u32, i64 or u64, not %s",
                       lf_type_name(counts->type));
    int32_t last = counts->rank - 1;
    if (last < 0 || last > 1 || counts->shape[last] < 1 || counts->shape[last] > LF_MAX_BINS)
        return LF_FAIL(LF_ERROR_ARGUMENT,
                       "counts has shape %s, but must be (bins) or (channels, bins), with 1 to "
                       "%d bins",
                       lf_shape_to_text(counts->rank, counts->shape).text, LF_MAX_BINS);
    plan->bins = (uint32_t)counts->shape[last];
    plan->channels = last ? counts->shape[0] : 1;
    plan->counts = (lf_counts){counts->data, counts->strides[last], last ? counts->strides[0] : 0,
                               lf_item_size(type)};
    return LF_OK;
}

/* `channel_axis` is -1 if there is none. */
static void plan_samples(const lf_view *samples, int32_t channel_axis, lf_histogram_plan *plan) {
    plan->type = samples->type;
    plan->size = lf_stored_bits(samples->type) / 8;
    plan->samples = samples->data;
    plan->pooled.count = 0;
    plan->length = samples->items ? samples->items / plan->channels : 0;
    plan->channel_stride = samples->items && channel_axis >= 0 ? samples->strides[channel_axis] : 0;
    for (int32_t axis = 0; samples->items && axis < samples->rank; axis++)
        if (axis != channel_axis)
            plan->pooled.axes[plan->pooled.count++] =
                (lf_axis){samples->shape[axis], {samples->strides[axis]}};
    if (samples->items && !plan->count.offsets)
        plan->samples += lf_axes_make_forward(&plan->pooled).of[LF_INPUT];
    lf_axes_normalise(&plan->pooled);
}

static lf_status find_channels(const operands *given, int32_t wanted, int32_t *axis) {
    const lf_view *samples = &given->samples, *counts = &given->counts;
    *axis = -1;
    if (counts->rank == 1)
        return wanted == 0
                   ? LF_OK
                   : LF_FAIL(LF_ERROR_ARGUMENT,
                             "channel_axis is %d, but counts has no axis of channels", wanted);
    if (given->count.items)
        return LF_FAIL(LF_ERROR_ARGUMENT,
                       "with count there are no channels, but counts has shape %s",
                       lf_shape_to_text(counts->rank, counts->shape).text);
    LF_TRY(lf_axis_index(wanted, samples->rank, axis));
    if (samples->shape[*axis] != counts->shape[0])
        return LF_FAIL(LF_ERROR_ARGUMENT,
                       "counts has %" PRId64 " channels, but samples has %" PRId64 " along axis %d",
                       counts->shape[0], samples->shape[*axis], *axis);
    return LF_OK;
}

/* Checks and plans all but the bins' edges. */
static lf_status begin(lf_context *context, const lf_tensor *samples, const lf_tensor *counts,
                       const lf_histogram_options *wanted, operands *given,
                       lf_histogram_plan *plan) {
    lf_histogram_options options;
    int32_t channel_axis;
    LF_TRY(lf_context_begin(context));
    LF_TRY(lf_options_read(wanted, &options, sizeof options));
    LF_TRY(lf_context_view(context, samples, "samples", &given->samples));
    LF_TRY(lf_context_view(context, counts, "counts", &given->counts));
    if (lf_is_packed(samples->type))
        return LF_FAIL(LF_ERROR_TYPE, "samples of %s are packed, which a histogram does not take",
                       lf_type_name(samples->type));
    LF_TRY(lf_segments_from(context, &given->samples, nullptr, options.count, false, &plan->count,
                            &given->count));
    LF_TRY(plan_counts(&given->counts, plan));
    LF_TRY(find_channels(given, options.channel_axis, &channel_axis));
    plan_samples(&given->samples, channel_axis, plan);
    if ((uint64_t)plan->length > lf_highest_integer(counts->type))
        return LF_FAIL(LF_ERROR_TYPE, "%s counts cannot count a channel's %" PRId64 " samples",
                       lf_type_name(counts->type), plan->length);
    plan->ranges = nullptr;
    plan->range_count = 0;
    plan->edges = (lf_edges){};
    LF_TRY(lf_view_check_distinct(&given->counts));
    LF_TRY(lf_view_check_apart(&given->counts, &given->samples));
    return lf_view_check_apart(&given->counts, &given->count);
}

/* Every back end derives edges on the host, so the caller's rounding and flushing must not count.
 */
static lf_status run(lf_context *context, const lf_histogram_plan *plan) {
    if (plan->channels == 0)
        return LF_OK;
    uint64_t mode = lf_float_mode();
    bool standard = (mode & ~(uint64_t)LF_FLOAT_FLAGS) == LF_STANDARD_FLOAT_MODE;
    if (!standard)
        lf_set_float_mode(LF_STANDARD_FLOAT_MODE);
    lf_status status = !lf_context_is_cpu(context) ? lf_histogram_gpu(context, plan)
                       : context->reference        ? lf_histogram_reference(context, plan)
                                                   : lf_histogram_cpu(context, plan);
    if (!standard)
        lf_set_float_mode(mode);
    return status;
}

lf_status lf_histogram_even(lf_context *context, const lf_tensor *samples,
                            const lf_bin_range *ranges, int64_t range_count,
                            const lf_tensor *counts, const lf_histogram_options *options) {
    operands given;
    lf_histogram_plan plan;
    LF_TRY(begin(context, samples, counts, options, &given, &plan));
    LF_REQUIRE(ranges);
    if (range_count != 1 && range_count != plan.channels)
        return LF_FAIL(LF_ERROR_ARGUMENT,
                       "range_count is %" PRId64
                       ", but must be 1 or the number of channels, %" PRId64,
                       range_count, plan.channels);
    for (int64_t index = 0; index < range_count; index++)
        LF_TRY(lf_range_check(&ranges[index], index));
    plan.ranges = ranges;
    plan.range_count = range_count;
    return run(context, &plan);
}

static lf_status plan_edges(const lf_view *edges, const lf_view *counts, lf_histogram_plan *plan) {
    if (lf_is_storage(edges->type))
        return LF_FAIL(LF_ERROR_TYPE, "edges cannot have the storage format %s",
                       lf_type_name(edges->type));
    int32_t last = edges->rank - 1;
    if (last < 0 || last >= counts->rank || edges->shape[last] != plan->bins + 1 ||
        (last && edges->shape[0] != plan->channels))
        return LF_FAIL(LF_ERROR_ARGUMENT,
                       "edges has shape %s, but counts of shape %s need %u edges, for all channels "
                       "or for each",
                       lf_shape_to_text(edges->rank, edges->shape).text,
                       lf_shape_to_text(counts->rank, counts->shape).text, plan->bins + 1);
    plan->edges =
        (lf_edges){edges->data, edges->strides[last], last ? edges->strides[0] : 0, edges->type};
    return lf_view_check_apart(counts, edges);
}

lf_status lf_histogram_edges(lf_context *context, const lf_tensor *samples, const lf_tensor *edges,
                             const lf_tensor *counts, const lf_histogram_options *options) {
    operands given;
    lf_view view;
    lf_histogram_plan plan;
    LF_TRY(begin(context, samples, counts, options, &given, &plan));
    LF_TRY(lf_context_view(context, edges, "edges", &view));
    LF_TRY(plan_edges(&view, &given.counts, &plan));
    return run(context, &plan);
}

lf_status lf_bincount(lf_context *context, const lf_tensor *samples, const lf_tensor *counts,
                      const lf_histogram_options *options) {
    operands given;
    lf_histogram_plan plan;
    LF_TRY(begin(context, samples, counts, options, &given, &plan));
    if (lf_type_is_float(plan.type))
        return LF_FAIL(LF_ERROR_TYPE, "a bincount takes integers or bools, but samples has type %s",
                       lf_type_name(plan.type));
    return run(context, &plan);
}
