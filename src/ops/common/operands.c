#include "ops/common/operands.h"

#include "backend/context.h"
#include "core/error.h"

#include <inttypes.h>

lf_status lf_check_index_type(const lf_view *view, int64_t most) {
    if (view->type != LF_I32 && view->type != LF_I64)
        return LF_FAIL(LF_ERROR_TYPE, "%s must be i32 or i64, not %s", view->name,
                       lf_type_name(view->type));
    if (view->type == LF_I32 && most > INT32_MAX)
        return LF_FAIL(LF_ERROR_TYPE, "%s is i32, which cannot hold %" PRId64, view->name, most);
    return LF_OK;
}

lf_status lf_check_same_type(const lf_view *view, const lf_view *other) {
    if (view->type == other->type)
        return LF_OK;
    return LF_FAIL(LF_ERROR_TYPE, "%s has type %s, but %s has type %s", view->name,
                   lf_type_name(view->type), other->name, lf_type_name(other->type));
}

lf_status lf_check_line(const lf_view *view) {
    if (view->rank == 1)
        return LF_OK;
    return LF_FAIL(LF_ERROR_ARGUMENT, "%s must have rank 1, but its shape is %s", view->name,
                   lf_shape_to_text(view->rank, view->shape).text);
}

lf_status lf_count_into(const lf_context *context, const lf_tensor *tensor, const char *name,
                        int64_t most, lf_count *count, lf_view *view) {
    *count = (lf_count){.capacity = most};
    view->items = 0;
    if (!tensor)
        return LF_OK;
    LF_TRY(lf_context_view(context, tensor, name, view));
    LF_TRY(lf_check_index_type(view, most));
    if (view->items != 1)
        return LF_FAIL(LF_ERROR_ARGUMENT, "%s has shape %s, but must hold one item", name,
                       lf_shape_to_text(view->rank, view->shape).text);
    *count = (lf_count){view->data, most, view->type == LF_I64};
    return LF_OK;
}

lf_status lf_count_from(const lf_context *context, const lf_tensor *tensor, const char *name,
                        const lf_view *items, int64_t length, lf_count *count, lf_view *view) {
    LF_TRY(lf_count_into(context, tensor, name, 0, count, view));
    count->capacity = length;
    if (tensor && items->rank != 1)
        return LF_FAIL(LF_ERROR_ARGUMENT, "with %s, %s must have rank 1, but its shape is %s", name,
                       items->name, lf_shape_to_text(items->rank, items->shape).text);
    return LF_OK;
}

lf_status lf_count_settle(const lf_context *context, const char *name, lf_count *count) {
    if (!lf_context_is_cpu(context) || context->dry_run)
        return LF_OK;
    int64_t value = lf_count_read(count);
    if (!lf_count_allows(count, value))
        return LF_FAIL(LF_ERROR_ARGUMENT,
                       "%s is %" PRId64 ", outside 0 to the input's length %" PRId64, name, value,
                       count->capacity);
    *count = (lf_count){.capacity = value};
    return LF_OK;
}

lf_status lf_check_values(const lf_view *values, int64_t length, const lf_view *model,
                          int64_t *size) {
    if (lf_is_packed(values->type))
        return LF_FAIL(LF_ERROR_TYPE, "%s has the packed type %s; cast it", values->name,
                       lf_type_name(values->type));
    LF_TRY(lf_check_same_type(values, model));
    int64_t shape[LF_MAX_RANK] = {length};
    int32_t rank = model->rank > 0 ? model->rank : 1;
    for (int32_t axis = 1; axis < rank; axis++)
        shape[axis] = model->shape[axis];
    if (!lf_shapes_equal(values, rank, shape))
        return LF_FAIL(LF_ERROR_ARGUMENT, "%s has shape %s, but must have shape %s", values->name,
                       lf_shape_to_text(values->rank, values->shape).text,
                       lf_shape_to_text(rank, shape).text);
    *size = lf_stored_bits(values->type) / 8;
    for (int32_t axis = rank - 1; axis > 0; axis--) {
        if (values->items > 0 && shape[axis] > 1 && values->strides[axis] != *size)
            return LF_FAIL(LF_ERROR_ARGUMENT,
                           "%s has stride %" PRId64 " on axis %d, but the axes that follow the "
                           "first must be dense and row-major",
                           values->name, lf_view_step(values, axis), axis);
        *size *= shape[axis];
    }
    return LF_OK;
}

lf_status lf_check_outputs(const lf_view *views, int count, int outputs) {
    for (int output = count - outputs; output < count; output++) {
        if (views[output].items == 0)
            continue;
        LF_TRY(lf_view_check_distinct(&views[output]));
        for (int other = 0; other < output; other++)
            LF_TRY(lf_view_check_apart(&views[output], &views[other]));
    }
    return LF_OK;
}
