/* The order of each type of key. */
#include "core/error.h"
#include "core/type.h"
#include "ops/sort/plan.h"

#include <lanefold/formats/format.h>

static lf_sort_order float_order(lf_type type) {
    lf_sort_order order = {.bits = (uint8_t)lf_code_bits(type), .floating = true};
    order.sign = 1ULL << (order.bits - 1);
    order.magnitude = order.sign - 1;
    if (type == LF_F64) {
        order.largest = lf_f64_bits(__builtin_inf());
    } else {
        lf_format format = lf_format_of(type);
        order.largest = format.largest + lf_has_infinity(format);
        order.nan_for_minus_zero = format.nan == format.sign;
    }
    return order;
}

static lf_status integer_order(lf_type type, int32_t begin, int32_t given_end,
                               lf_sort_order *order) {
    int32_t width = (int32_t)lf_code_bits(type), end = given_end ? given_end : width;
    if (begin < 0 || begin >= end || end > width)
        return LF_FAIL(LF_ERROR_ARGUMENT,
                       "begin_bit is %d and end_bit is %d, but they must span 1 or more of the %d "
                       "bits of %s",
                       begin, given_end, width, lf_type_name(type));
    *order = (lf_sort_order){.shift = (uint8_t)begin, .bits = (uint8_t)(end - begin)};
    if (lf_is_signed(type) && end == width)
        order->flip = 1ULL << (order->bits - 1);
    return LF_OK;
}

lf_status lf_sort_order_from(lf_type type, bool descending, int32_t begin_bit, int32_t end_bit,
                             lf_sort_order *order) {
    if (lf_is_packed(type))
        return LF_FAIL(LF_ERROR_TYPE,
                       "keys of %s are packed, which a sort does not take; cast them",
                       lf_type_name(type));
    if (!lf_type_is_integer(type) && (begin_bit || end_bit))
        return LF_FAIL(LF_ERROR_TYPE, "a bit range needs integer keys, not %s", lf_type_name(type));
    if (type == LF_BOOL)
        *order = (lf_sort_order){.magnitude = 0xFF, .bits = 1, .floating = true};
    else if (lf_type_is_integer(type) || type == LF_E8M0) /* whose codes rise to its NaN */
        LF_TRY(integer_order(type, begin_bit, end_bit, order));
    else
        *order = float_order(type);
    order->mask = ~0ULL >> (64 - order->bits);
    order->flip ^= descending ? order->mask : 0;
    order->descending = descending;
    return LF_OK;
}
