#include "core/view.h"

#include "core/arithmetic.h"
#include "core/error.h"
#include "core/type.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Far past any memory, and small enough that sums of a few counts or offsets cannot overflow. */
static const int64_t LARGEST_EXTENT = 1LL << 56;

lf_shape_text lf_shape_to_text(int32_t rank, const int64_t *shape) {
    lf_shape_text result = {"("};
    size_t used = 1;
    for (int32_t axis = 0; axis < rank; axis++)
        used += (size_t)snprintf(result.text + used, sizeof result.text - used, "%s%" PRId64,
                                 axis ? ", " : "", shape[axis]);
    snprintf(result.text + used, sizeof result.text - used, ")");
    return result;
}

lf_status lf_shape_check(const lf_tensor *tensor, const char *name, int64_t *items) {
    if (!tensor)
        return LF_FAIL(LF_ERROR_ARGUMENT, "%s is null", name);
    if (tensor->rank < 0 || tensor->rank > LF_MAX_RANK)
        return LF_FAIL(LF_ERROR_ARGUMENT, "%s has rank %d; the limit is 0 to %d", name,
                       tensor->rank, LF_MAX_RANK);
    if (tensor->rank > 0 && !tensor->shape)
        return LF_FAIL(LF_ERROR_ARGUMENT, "%s has rank %d and a null shape", name, tensor->rank);
    int64_t product = 1;
    bool empty = false;
    for (int32_t axis = 0; axis < tensor->rank; axis++) {
        int64_t length = tensor->shape[axis];
        if (length < 0)
            return LF_FAIL(LF_ERROR_ARGUMENT, "%s has the negative length %" PRId64 " on axis %d",
                           name, length, axis);
        empty |= length == 0;
        if (__builtin_mul_overflow(product, LF_MAXIMUM(length, 1), &product) ||
            product > LARGEST_EXTENT)
            return LF_FAIL(LF_ERROR_ARGUMENT, "%s has shape %s, whose size overflows 2^56", name,
                           lf_shape_to_text(tensor->rank, tensor->shape).text);
    }
    *items = empty ? 0 : product;
    return LF_OK;
}

/* What a view's strides count for one item. */
static int64_t stride_unit(const lf_view *view) { return (lf_stored_bits(view->type) + 7) / 8; }

int64_t lf_view_step(const lf_view *view, int32_t axis) {
    return view->strides[axis] >> __builtin_ctzll((uint64_t)stride_unit(view));
}

static lf_status measure_strides(const lf_tensor *tensor, lf_view *view) {
    int64_t size = stride_unit(view), dense = 1, below = 0, above = size;
    for (int32_t axis = view->rank - 1; axis >= 0; axis--) {
        int64_t length = view->shape[axis] = tensor->shape[axis], reach;
        int64_t stride = tensor->strides ? tensor->strides[axis] : dense;
        dense *= length;
        view->strides[axis] = 0;
        if (length == 1 || view->items == 0)
            continue;
        if (__builtin_mul_overflow(stride, size, &view->strides[axis]) ||
            __builtin_mul_overflow(view->strides[axis], length - 1, &reach) ||
            reach > LARGEST_EXTENT || reach < -LARGEST_EXTENT)
            return LF_FAIL(LF_ERROR_ARGUMENT,
                           "%s has stride %" PRId64 " and length %" PRId64
                           " on axis %d, whose span overflows 2^56 bytes",
                           view->name, stride, length, axis);
        *(reach < 0 ? &below : &above) += reach;
    }
    if (lf_is_packed(view->type)) {
        below = below * lf_stored_bits(view->type) >> 3;
        above = lf_divide_up(above * lf_stored_bits(view->type), 8);
    }
    view->low = (char *)((uintptr_t)view->data + (uintptr_t)below);
    view->high = (char *)((uintptr_t)view->data + (uintptr_t)(view->items ? above : 0));
    return LF_OK;
}

lf_status lf_view_from(const lf_tensor *tensor, const char *name, lf_view *view) {
    LF_TRY(lf_shape_check(tensor, name, &view->items));
    if (!lf_type_name(tensor->type))
        return LF_FAIL(LF_ERROR_TYPE,
                       "%s has a type that Lanefold does not take (code %u, %u bits, %u lanes)",
                       name, tensor->type & 0xFFU, tensor->type >> 8 & 0xFFU, tensor->type >> 16);
    view->name = name;
    view->data = (char *)((uintptr_t)tensor->data + tensor->byte_offset);
    view->device = tensor->device;
    view->type = tensor->type;
    view->rank = tensor->rank;
    if (view->items > 0 && !tensor->data)
        return LF_FAIL(LF_ERROR_ARGUMENT, "%s has null data", name);
    if (view->items > 0 && ((uintptr_t)view->data & (uintptr_t)(stride_unit(view) - 1)) != 0)
        return LF_FAIL(LF_ERROR_ARGUMENT, "%s starts at %p, which is not aligned for %s", name,
                       (void *)view->data, lf_type_name(view->type));
    return measure_strides(tensor, view);
}

lf_status lf_axis_index(int32_t axis, int32_t rank, int32_t *index) {
    if (axis < -rank || axis >= rank)
        return LF_FAIL(LF_ERROR_ARGUMENT, "axis %d is out of range for an input of rank %d", axis,
                       rank);
    *index = axis < 0 ? axis + rank : axis;
    return LF_OK;
}

/* Each axis must step past all that the axes with shorter strides span. */
lf_status lf_view_check_distinct(const lf_view *output) {
    for (int32_t axis = 0; axis < output->rank && output->items > 1; axis++) {
        int64_t stride = lf_magnitude(output->strides[axis]), span = stride_unit(output);
        for (int32_t other = 0; other < output->rank; other++)
            if (other != axis && lf_magnitude(output->strides[other]) <= stride)
                span += lf_magnitude(output->strides[other]) * (output->shape[other] - 1);
        if (output->shape[axis] > 1 && stride < span)
            return LF_FAIL(LF_ERROR_ARGUMENT, "%s overlaps itself: axis %d has stride %" PRId64,
                           output->name, axis, lf_view_step(output, axis));
    }
    return LF_OK;
}

bool lf_views_coincide(const lf_view *a, const lf_view *b) {
    return a->data == b->data && lf_stored_bits(a->type) == lf_stored_bits(b->type) &&
           memcmp(a->strides, b->strides, (size_t)a->rank * sizeof *a->strides) == 0;
}

lf_status lf_view_check_shape(const lf_view *view, const lf_view *other) {
    if (lf_shapes_equal(view, other->rank, other->shape))
        return LF_OK;
    return LF_FAIL(LF_ERROR_ARGUMENT, "%s has shape %s, but %s has shape %s", view->name,
                   lf_shape_to_text(view->rank, view->shape).text, other->name,
                   lf_shape_to_text(other->rank, other->shape).text);
}

lf_status lf_view_check_apart(const lf_view *output, const lf_view *other) {
    if (output->items > 0 && other->items > 0 && (uintptr_t)output->low < (uintptr_t)other->high &&
        (uintptr_t)other->low < (uintptr_t)output->high)
        return LF_FAIL(LF_ERROR_ARGUMENT, "%s (%p to %p) overlaps %s (%p to %p)", output->name,
                       (void *)output->low, (void *)output->high, other->name, (void *)other->low,
                       (void *)other->high);
    return LF_OK;
}

bool lf_shapes_equal(const lf_view *view, int32_t rank, const int64_t *shape) {
    bool equal = view->rank == rank;
    for (int32_t axis = 0; equal && axis < rank; axis++)
        equal = view->shape[axis] == shape[axis];
    return equal;
}
