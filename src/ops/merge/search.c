/* The entry points of search: check, normalise the shape, and hand the plan to a back end. */
#include <lanefold/merge.h>

#include "backend/context.h"
#include "core/error.h"
#include "core/options.h"
#include "ops/merge/plan.h"
#include "ops/sort/plan.h"

enum { SORTED, QUERIES, COUNT, QUERY_COUNT, INDICES, OPERANDS };

static lf_status check_shapes(const lf_view *views, int32_t axis) {
    const lf_view *sorted = &views[SORTED], *queries = &views[QUERIES];
    bool fits = sorted->rank == 1 || sorted->rank == queries->rank;
    for (int32_t other = 0; fits && other < sorted->rank; other++)
        fits = other == axis || sorted->shape[other] == queries->shape[other];
    if (!fits)
        return LF_FAIL(LF_ERROR_ARGUMENT,
                       "queries has shape %s and sorted has shape %s, which may differ on axis %d "
                       "alone",
                       lf_shape_to_text(queries->rank, queries->shape).text,
                       lf_shape_to_text(sorted->rank, sorted->shape).text, axis);
    return lf_view_check_shape(&views[INDICES], queries);
}

static void normalise(const lf_view *views, int32_t sorted_axis, lf_search_plan *plan) {
    const lf_view *sorted = &views[SORTED], *queries = &views[QUERIES], *indices = &views[INDICES];
    plan->axes.count = queries->rank;
    for (int32_t axis = 0; axis < queries->rank; axis++) {
        bool shares = sorted->rank == 1 || axis == sorted_axis;
        plan->axes.axes[axis] = (lf_axis){queries->shape[axis],
                                          {[LF_QUERIES] = queries->strides[axis],
                                           [LF_INDICES] = indices->strides[axis],
                                           [LF_LINE_OF_KEYS] = shares ? 0 : sorted->strides[axis]}};
    }
    lf_axes_normalise(&plan->axes);
    plan->keys = (lf_line){sorted->data, sorted->strides[sorted_axis]};
    plan->queries = queries->data;
    plan->indices = indices->data;
    plan->key_size = lf_stored_bits(sorted->type) / 8;
    plan->index_size = lf_item_size(indices->type);
}

static lf_status search(lf_context *context, bool upper, const lf_tensor *sorted,
                        const lf_tensor *queries, const lf_tensor *indices,
                        const lf_search_options *wanted) {
    lf_search_options options;
    lf_search_plan plan;
    lf_view views[OPERANDS];
    int32_t axis;
    LF_TRY(lf_context_begin(context));
    LF_TRY(lf_options_read(wanted, &options, sizeof options));
    LF_TRY(lf_context_view(context, sorted, "sorted", &views[SORTED]));
    LF_TRY(lf_context_view(context, queries, "queries", &views[QUERIES]));
    LF_TRY(lf_context_view(context, indices, "indices", &views[INDICES]));
    LF_TRY(lf_sort_order_from(sorted->type, options.descending, 0, 0, &plan.order));
    LF_TRY(lf_check_same_type(&views[QUERIES], &views[SORTED]));
    LF_TRY(lf_axis_index(options.axis, sorted->rank, &axis));
    LF_TRY(check_shapes(views, axis));
    LF_TRY(lf_check_index_type(&views[INDICES], sorted->shape[axis]));
    LF_TRY(lf_count_from(context, options.count, "count", &views[SORTED], sorted->shape[axis],
                         &plan.count, &views[COUNT]));
    LF_TRY(lf_count_from(context, options.query_count, "query_count", &views[QUERIES],
                         views[QUERIES].items, &plan.query_count, &views[QUERY_COUNT]));
    LF_TRY(lf_check_outputs(views, OPERANDS, 1));
    LF_TRY(lf_count_settle(context, "count", &plan.count));
    LF_TRY(lf_count_settle(context, "query_count", &plan.query_count));
    if (plan.query_count.capacity == 0)
        return LF_OK;
    plan.upper = upper;
    normalise(views, axis, &plan);
    if (!lf_context_is_cpu(context))
        return lf_search_gpu(context, &plan);
    return context->reference ? lf_search_reference(context, &plan) : lf_search_cpu(context, &plan);
}

lf_status lf_lower_bound(lf_context *context, const lf_tensor *sorted, const lf_tensor *queries,
                         const lf_tensor *indices, const lf_search_options *options) {
    return search(context, false, sorted, queries, indices, options);
}

lf_status lf_upper_bound(lf_context *context, const lf_tensor *sorted, const lf_tensor *queries,
                         const lf_tensor *indices, const lf_search_options *options) {
    return search(context, true, sorted, queries, indices, options);
}
