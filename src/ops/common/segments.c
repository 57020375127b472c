#include "ops/common/segments.h"

#include "backend/context.h"
#include "core/error.h"
#include "ops/common/operands.h"

#include <inttypes.h>

lf_status lf_segments_from(const lf_context *context, const lf_view *input,
                           const lf_tensor *offsets, const lf_tensor *count, bool covering,
                           lf_segments *segments, lf_view *view) {
    *segments = (lf_segments){};
    view->items = 0;
    if (!offsets && !count)
        return LF_OK;
    if (offsets && count)
        return LF_FAIL(LF_ERROR_ARGUMENT, "offsets and count are both set; choose one");
    LF_TRY(
        lf_context_view(context, offsets ? offsets : count, offsets ? "offsets" : "count", view));
    if (input->rank != 1)
        return LF_FAIL(LF_ERROR_ARGUMENT, "with %s the input must have rank 1, but its shape is %s",
                       view->name, lf_shape_to_text(input->rank, input->shape).text);
    LF_TRY(lf_check_index_type(view, 0));
    if (offsets ? view->rank != 1 || view->items == 0 : view->items != 1)
        return LF_FAIL(LF_ERROR_ARGUMENT, "%s has shape %s, but must hold %s", view->name,
                       lf_shape_to_text(view->rank, view->shape).text,
                       offsets ? "one more item than there are segments, in 1-D" : "one item");
    if (offsets && covering && view->items == 1 && input->items > 0)
        return LF_FAIL(LF_ERROR_ARGUMENT, "one offset makes no segment, but the input has items");
    *segments = (lf_segments){
        .offsets = view->data,
        .stride = offsets ? view->strides[0] : 0,
        .count = offsets ? view->items - 1 : 1,
        .items = input->items,
        .wide = view->type == LF_I64,
        .counted = count != nullptr,
        .covering = covering && offsets,
    };
    return LF_OK;
}

static lf_status explain(const lf_segments *segments, int64_t index, int64_t begin, int64_t end) {
    if (segments->counted)
        return LF_FAIL(LF_ERROR_ARGUMENT,
                       "count is %" PRId64 ", outside 0 to the input's length %" PRId64, end,
                       segments->items);
    const char *rule = "offsets must run from 0 to";
    if (begin < 0 || end > segments->items)
        rule = "offsets must lie between 0 and";
    else if (begin > end)
        rule = "offsets must never fall on their way to";
    return LF_FAIL(LF_ERROR_ARGUMENT,
                   "offsets[%" PRId64 "] is %" PRId64 " and offsets[%" PRId64 "] is %" PRId64
                   ", but %s the input's length %" PRId64,
                   index, begin, index + 1, end, rule, segments->items);
}

lf_status lf_segments_check(const lf_segments *segments, int64_t first, int64_t end) {
    for (int64_t index = first; index < end; index++) {
        int64_t from = lf_segments_given(segments, index);
        int64_t to = lf_segments_given(segments, index + 1);
        if (!lf_segment_is_valid(segments, index, from, to))
            return explain(segments, index, from, to);
    }
    return LF_OK;
}
