#include "ops/gather/plan.h"

#include "core/error.h"

#include <inttypes.h>

static int64_t items_of(const lf_axes *axes) {
    int64_t items = 1;
    for (int32_t i = 0; i < axes->count; i++)
        items *= axes->axes[i].length;
    return items;
}

void lf_index_lay_out(const lf_index_operands *given, lf_index_plan *plan) {
    const lf_view *list = &given->list, *table = &given->table, *indices = &given->indices;
    int64_t places = 1;
    plan->along = (lf_axis){.length = 1};
    plan->lines.count = plan->slice.count = 0;
    for (int32_t axis = list->rank - 1; axis >= 0; axis--) {
        lf_axis entry = {list->shape[axis], {[LF_LIST] = list->strides[axis]}};
        int32_t own = axis - given->first;
        if (own >= 0 && own < indices->rank) {
            entry.strides[LF_INDICES] = indices->strides[own];
            entry.strides[LF_PLACE] = indices->strides[own] || axis == given->end - 1 ? places : 0;
            places *= indices->shape[own];
        }
        if (axis < given->axis || axis >= given->end)
            entry.strides[LF_TABLE] =
                table->strides[axis < given->axis ? axis : axis + table->rank - list->rank];
        lf_axes *axes = entry.strides[LF_INDICES] ? &plan->lines : &plan->slice;
        bool is_along = axis == given->end - 1 && axis >= given->axis;
        *(is_along ? &plan->along : &axes->axes[axes->count++]) = entry;
    }
    lf_offsets start = lf_axes_make_forward(&plan->slice);
    lf_axes_normalise(&plan->lines);
    lf_axes_normalise(&plan->slice);
    plan->line_count = items_of(&plan->lines);
    plan->slice_items = items_of(&plan->slice);
    plan->list = list->data + start.of[LF_LIST];
    plan->indices = indices->data;
    plan->wide = indices->type == LF_I64;
    plan->length = table->shape[given->axis];
    plan->step = table->strides[given->axis];
    /* An empty table may have no address, and no index is good. */
    plan->table = table->items ? table->data + start.of[LF_TABLE] : plan->list;
}

lf_status lf_index_explain(const lf_index_plan *plan) {
    int64_t first = INT64_MAX, value = 0;
    for (int64_t line = 0; line < plan->line_count; line++) {
        lf_offsets at = lf_axes_locate(&plan->lines, line);
        const int64_t *strides = plan->along.strides;
        for (int64_t i = 0; i < plan->along.length; i++) {
            int64_t place = at.of[LF_PLACE] + i * strides[LF_PLACE];
            int64_t index = lf_segments_read(
                plan->indices + at.of[LF_INDICES] + i * strides[LF_INDICES], plan->wide);
            if ((index < 0 || index >= plan->length) && place < first) {
                first = place;
                value = index;
            }
        }
    }
    return LF_FAIL(LF_ERROR_ARGUMENT,
                   "item %" PRId64 " of indices is %" PRId64
                   ", out of range for an axis of length %" PRId64,
                   first, value, plan->length);
}
