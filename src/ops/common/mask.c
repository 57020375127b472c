#include "ops/common/mask.h"

#include "backend/context.h"
#include "core/arithmetic.h"
#include "core/error.h"

#include <inttypes.h>

/* Checks the view of a bitmap's bytes, and makes it that of the items' bits. */
static lf_status view_bits(int64_t first_bit, const lf_view *items, lf_view *view) {
    if (view->type != LF_U8)
        return LF_FAIL(LF_ERROR_TYPE, "%s is a bitmap, which must be u8, not %s", view->name,
                       lf_type_name(view->type));
    if (view->rank != 1)
        return LF_FAIL(LF_ERROR_ARGUMENT, "%s is a bitmap, which must be 1-D, but has shape %s",
                       view->name, lf_shape_to_text(view->rank, view->shape).text);
    if (view->items > 1 && view->strides[0] != 1)
        return LF_FAIL(LF_ERROR_ARGUMENT,
                       "%s is a bitmap, which must be dense, but has stride %" PRId64, view->name,
                       view->strides[0]);
    if (first_bit < 0 || first_bit > view->items * 8 - items->items)
        return LF_FAIL(LF_ERROR_ARGUMENT,
                       "%s has %" PRId64 " bits, which do not hold %" PRId64
                       " flags from first_bit %" PRId64 " on",
                       view->name, view->items * 8, items->items, first_bit);
    view->items = items->items;
    view->rank = items->rank;
    int64_t stride = 1;
    for (int32_t axis = items->rank - 1; axis >= 0; axis--) {
        view->shape[axis] = items->shape[axis];
        view->strides[axis] = stride;
        stride *= items->shape[axis];
    }
    if (view->items > 0) {
        view->high = view->data + lf_divide_up(first_bit + view->items, 8);
        view->low = view->data += first_bit / 8;
    }
    return LF_OK;
}

static lf_status check_bytes(int64_t first_bit, const lf_view *items, const lf_view *view) {
    if (view->type != LF_BOOL && view->type != LF_I8 && view->type != LF_U8)
        return LF_FAIL(LF_ERROR_TYPE, "%s must be bool, i8 or u8, not %s", view->name,
                       lf_type_name(view->type));
    if (first_bit != 0)
        return LF_FAIL(LF_ERROR_ARGUMENT, "%s has first_bit %" PRId64 ", but is not marked as bits",
                       view->name, first_bit);
    return lf_view_check_shape(view, items);
}

lf_status lf_flags_from(const lf_context *context, const lf_mask *mask, const char *name,
                        const lf_view *items, lf_flags *flags, lf_view *view) {
    *flags = (lf_flags){};
    view->items = 0;
    if (!mask->flags)
        return LF_OK;
    LF_TRY(lf_context_view(context, mask->flags, name, view));
    LF_TRY(mask->bits ? view_bits(mask->first_bit, items, view)
                      : check_bytes(mask->first_bit, items, view));
    if (view->items > 0)
        *flags = (lf_flags){.data = (const uint8_t *)view->data,
                            .stride = view->rank > 0 ? view->strides[view->rank - 1] : 0,
                            .first_bit = (uint32_t)(mask->first_bit % 8),
                            .bits = mask->bits};
    return LF_OK;
}
