#include "ops/gather/plan.h"

#include "core/error.h"
#include "core/type.h"

#include <lanefold/formats/basic.h>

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

lf_axis lf_index_across(const lf_index_plan *plan, int32_t slice_axes, lf_axes *others) {
    lf_axis across = {.length = 1};
    others->count = 0;
    for (int32_t i = 0; i < plan->lines.count + slice_axes; i++) {
        lf_axis axis = i < slice_axes ? plan->slice.axes[i] : plan->lines.axes[i - slice_axes];
        if (axis.length == 1)
            continue;
        bool nearer = across.length == 1 || lf_index_spacing(&axis) < lf_index_spacing(&across);
        if (across.length > 1)
            others->axes[others->count++] = nearer ? across : axis;
        across = nearer ? axis : across;
    }
    lf_axes_normalise(others);
    return across;
}

bool lf_index_is_inner(const lf_index_plan *plan, const lf_axis *across) {
    return across->length == 1 ||
           (plan->along.length > 1 && lf_index_spacing(&plan->along) <= lf_index_spacing(across));
}

static uint64_t steps_of(const lf_axis *axes, int32_t count) {
    uint64_t steps = 0;
    for (int32_t i = 0; i < count; i++)
        steps |= (uint64_t)(axes[i].strides[LF_LIST] | axes[i].strides[LF_TABLE]);
    return steps;
}

lf_index_row lf_index_row_of(const lf_index_plan *plan, uint32_t most) {
    const lf_axis *row = &plan->slice.axes[plan->slice.count - 1];
    if (row->strides[LF_LIST] != plan->item_size || row->strides[LF_TABLE] != plan->item_size)
        return (lf_index_row){plan->item_size, plan->item_size};
    int64_t bytes = row->length * plan->item_size;
    uint64_t steps = (uint64_t)(bytes | plan->step) | most | (uintptr_t)plan->list |
                     (uintptr_t)plan->table | steps_of(&plan->along, 1) |
                     steps_of(plan->lines.axes, plan->lines.count) |
                     steps_of(plan->slice.axes, plan->slice.count - 1);
    return (lf_index_row){bytes, (uint32_t)(steps & -steps)};
}

void lf_index_cut_row(lf_index_plan *plan, int64_t count, int64_t size) {
    plan->slice.axes[plan->slice.count - 1] = (lf_axis){count, {size, size}};
    plan->slice_items = items_of(&plan->slice);
}

static uint64_t float_bits(lf_type type, float value) {
    switch (type) {
    case LF_F16: return lf_f32_to_f16(value);
    case LF_BF16: return lf_f32_to_bf16(value);
    case LF_F32: return lf_f32_bits(value);
    default: return lf_f64_bits(value);
    }
}

lf_index_rule lf_index_rule_of(const lf_index_plan *plan) {
    static const lf_type sized[] = {LF_U8, LF_U16, LF_U32, LF_U64};
    lf_type type = plan->type;
    lf_index_rule rule = {LF_LAST, sized[lf_log2_up(plan->item_size)], .replace = true};
    if (plan->kind == LF_SCATTER)
        return rule;
    uint64_t top = 1ULL << (8 * plan->item_size - 1), all = type == LF_BOOL ? 1 : top | (top - 1);
    bool reversed = plan->op == LF_MIN || plan->op == LF_AND;
    rule.replace = plan->replace;
    rule.mean = plan->op == LF_MEAN;
    rule.op = reversed ? (plan->op == LF_MIN ? LF_MAX : LF_OR) : rule.mean ? LF_SUM : plan->op;
    rule.type = lf_is_float(type) || type == LF_BOOL ? type : rule.type;
    if (lf_is_float(type)) {
        float identity = rule.op == LF_SUM ? -0.0F : rule.op == LF_PROD ? 1 : -__builtin_inff();
        rule.flip = reversed ? top : 0;
        rule.identity = float_bits(type, identity) ^ rule.flip;
    } else {
        rule.flip = (reversed ? all : 0) ^ (rule.op == LF_MAX && lf_is_signed(type) ? top : 0);
        rule.identity = rule.op == LF_PROD ? 1 : rule.flip;
    }
    return rule;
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
