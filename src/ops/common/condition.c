#include "ops/common/condition.h"

#include "core/error.h"
#include "core/type.h"

#include <lanefold/formats/format.h>

#include <string.h>

/* The circle of places, cut open where the type's values rise from left to right. */
typedef __int128 place;

/* The places of a type's numbers, and of those that equal one value: none, for a NaN. */
typedef struct scale {
    place lowest, highest, first_equal, last_equal;
    bool nan;
} scale;

static scale integer_scale(lf_type type, uint64_t bits) {
    place count = (place)1 << lf_stored_bits(type);
    place lowest = lf_is_signed(type) ? -count / 2 : 0, highest = lowest + count - 1;
    place at = bits > highest ? bits - count : bits;
    if (type == LF_BOOL)
        return (scale){0, highest, at != 0, at != 0 ? highest : 0};
    if (type == LF_E8M0) /* whose codes rise to its NaN */
        return (scale){0, highest - 1, at, at, .nan = at == highest};
    return (scale){lowest, highest, at, at};
}

static scale float_scale(lf_type type, uint64_t bits, lf_arc *arc) {
    uint64_t sign = 1ULL << (lf_stored_bits(type) - 1), largest = lf_f64_bits(__builtin_inf());
    if (type != LF_F64) {
        lf_format format = lf_format_of(type);
        largest = (uint64_t)(format.largest + lf_has_infinity(format)) << arc->padding;
        arc->stray = format.nan == format.sign ? (uint16_t)format.nan : arc->stray;
    }
    arc->magnitude = (sign - 1) >> arc->padding << arc->padding;
    place step = 1 << arc->padding, magnitude = bits & arc->magnitude;
    place at = bits & sign ? -step - magnitude : magnitude;
    return (scale){-step - largest, largest, magnitude ? at : -step, magnitude ? at : 0,
                   .nan = magnitude > largest || (sign == 0x80 && bits == arc->stray)};
}

lf_status lf_arc_from(lf_type type, lf_comparison comparison, const void *value, lf_arc *arc) {
    if (lf_is_packed(type))
        return LF_FAIL(LF_ERROR_TYPE, "items of %s are packed, and cannot be compared; cast them",
                       lf_type_name(type));
    if (comparison < LF_LESS || comparison > LF_NOT_EQUAL)
        return LF_FAIL(LF_ERROR_ARGUMENT, "comparison is %d, which is no lf_comparison",
                       (int)comparison);
    uint32_t width = lf_stored_bits(type);
    uint64_t bits = 0, all = ~0ULL >> (64 - width);
    if (value)
        memcpy(&bits, value, width / 8);
    *arc = (lf_arc){.stray = 256, .padding = (uint8_t)(width - lf_code_bits(type))};
    bits = bits << arc->padding & all;
    bool has_sign_bit = lf_type_is_float(type) && type != LF_E8M0;
    scale of = has_sign_bit ? float_scale(type, bits, arc) : integer_scale(type, bits);
    place low = of.first_equal, high = of.last_equal;
    switch (comparison) {
    case LF_LESS: low = of.lowest, high = of.first_equal - 1; break;
    case LF_LESS_EQUAL: low = of.lowest; break;
    case LF_GREATER: low = of.last_equal + 1, high = of.highest; break;
    case LF_GREATER_EQUAL: high = of.highest; break;
    default: arc->outside = comparison == LF_NOT_EQUAL;
    }
    if (of.nan || low > high || (type == LF_E8M0 && !value)) { /* e8m0 has no zero */
        *arc = (lf_arc){.span = all, .stray = 256, .outside = !arc->outside};
        return LF_OK;
    }
    arc->low = (uint64_t)low & all;
    arc->span = (uint64_t)(high - low);
    return LF_OK;
}

lf_status lf_test_from(const lf_context *context, const lf_condition *condition, const char *name,
                       const lf_view *items, lf_test *test, lf_view *mask) {
    if (!condition)
        return LF_FAIL(LF_ERROR_ARGUMENT, "%s is null", name);
    *test = (lf_test){.compares = condition->comparison != LF_NO_COMPARISON};
    if (test->compares == (condition->mask.flags != nullptr))
        return LF_FAIL(LF_ERROR_ARGUMENT, "%s has %s; give one of the two", name,
                       test->compares ? "both a mask and a comparison"
                                      : "neither a mask nor a comparison");
    if (test->compares && !condition->value)
        return LF_FAIL(LF_ERROR_ARGUMENT, "%s has a comparison, but its value is null", name);
    LF_TRY(lf_flags_from(context, &condition->mask, "mask", items, &test->flags, mask));
    if (!test->compares)
        return LF_OK;
    return lf_arc_from(items->type, condition->comparison, condition->value, &test->arc);
}
