#include "core/operator.h"

#include "core/arithmetic.h"
#include "core/error.h"
#include "core/fp8.h"
#include "core/type.h"
#include "core/words.h"

#include <math.h>
#include <stdio.h>

static const lf_operator_traits operators[] = {
    [LF_SUM] = {"sum", 0, LF_CLASS_sum, .scans = true},
    [LF_PROD] = {"prod", 1, LF_CLASS_product, .scans = true},
    [LF_MIN] = {"min", INFINITY, LF_CLASS_extrema, .reversed = true, .scans = true},
    [LF_MAX] = {"max", -INFINITY, LF_CLASS_extrema, .scans = true},
    [LF_ABSMAX] = {"absmax", 0, LF_CLASS_extrema, .absolute = true},
    [LF_MEAN] = {"mean", NAN, LF_CLASS_sum, .fraction = true},
    [LF_NORM1] = {"norm1", 0, LF_CLASS_sum, .absolute = true},
    [LF_NORM2] = {"norm2", 0, LF_CLASS_norm, .fraction = true},
    [LF_VAR] = {"var", NAN, LF_CLASS_moments, .fraction = true},
    [LF_STD] = {"std", NAN, LF_CLASS_moments, .fraction = true},
    [LF_ARGMIN] = {"argmin", -1, LF_CLASS_position, .reversed = true},
    [LF_ARGMAX] = {"argmax", -1, LF_CLASS_position},
    [LF_ARGABSMAX] = {"argabsmax", -1, LF_CLASS_position, .absolute = true},
    [LF_AND] = {"and", -1, LF_CLASS_bits, .reversed = true, .scans = true},
    [LF_OR] = {"or", 0, LF_CLASS_bits, .scans = true},
    [LF_XOR] = {"xor", 0, LF_CLASS_bits, .scans = true},
};

const char *lf_operator_name(lf_operator op) {
    return (size_t)op < LF_LENGTH(operators) ? operators[op].name : nullptr;
}

lf_status lf_operator_lookup(lf_operator op, const lf_operator_traits **traits) {
    if (!lf_operator_name(op))
        return LF_FAIL(LF_ERROR_ARGUMENT, "op is %d, which is not an operator", (int)op);
    *traits = &operators[op];
    return LF_OK;
}

lf_status lf_operator_parse(const char *text, lf_operator *op) {
    LF_REQUIRE(text);
    LF_REQUIRE(op);
    for (size_t i = 0; i < LF_LENGTH(operators); i++)
        if (lf_word_matches(text, operators[i].name)) {
            *op = (lf_operator)i;
            return LF_OK;
        }
    lf_set_error("\"%.64s\" is not an operator; the operators are %s", text, operators[0].name);
    for (size_t i = 1; i < LF_LENGTH(operators); i++)
        lf_set_error("%s, %s", lf_last_error(), operators[i].name);
    return LF_ERROR_ARGUMENT;
}

static bool widens(const lf_operator_traits *traits) {
    return traits->accumulator == LF_CLASS_sum || traits->accumulator == LF_CLASS_product;
}

lf_status lf_result_type(lf_operator op, lf_type input, lf_type *result) {
    const lf_operator_traits *traits;
    LF_REQUIRE(result);
    LF_TRY(lf_operator_lookup(op, &traits));
    if (!lf_type_name(input))
        return LF_FAIL(LF_ERROR_TYPE, "input is %#x, which is not a type", (unsigned)input);
    if (traits->accumulator == LF_CLASS_position)
        *result = LF_I64;
    else if (lf_type_is_float(input))
        *result = lf_is_fp8(input) ? LF_F32 : input;
    else if (traits->fraction)
        *result = LF_F64;
    else if (widens(traits))
        *result = lf_is_signed(input) || input == LF_BOOL ? LF_I64 : LF_U64;
    else
        *result = traits->absolute ? lf_unsigned_type(input) : input;
    return lf_operator_check_types(op, input, *result);
}

/* What the output has to be, or null if it is that. */
static const char *wanted_output(const lf_operator_traits *traits, lf_type input, lf_type output) {
    if (traits->accumulator == LF_CLASS_position)
        return output == LF_I64 ? nullptr : "i64";
    if (lf_type_is_float(input) || traits->fraction)
        return lf_is_float(output) ? nullptr : "a float type";
    if (output == LF_BOOL && input != LF_BOOL)
        return "a number type";
    return lf_is_float(output) && !widens(traits) ? "an integer type" : nullptr;
}

lf_status lf_operator_check_types(lf_operator op, lf_type input, lf_type output) {
    const lf_operator_traits *traits = &operators[op];
    if (lf_is_storage(input) && !lf_is_fp8(input))
        return LF_FAIL(LF_ERROR_TYPE, "%s is a storage format, which \"%s\" does not take; cast it",
                       lf_type_name(input), traits->name);
    if (lf_is_storage(output))
        return LF_FAIL(LF_ERROR_TYPE,
                       "%s is a storage format, which \"%s\" does not give; cast its result",
                       lf_type_name(output), traits->name);
    if (traits->accumulator == LF_CLASS_bits && lf_type_is_float(input))
        return LF_FAIL(LF_ERROR_TYPE, "\"%s\" takes integers or bool, but the input is %s",
                       traits->name, lf_type_name(input));
    const char *wanted = wanted_output(traits, input, output);
    if (wanted)
        return LF_FAIL(LF_ERROR_TYPE, "the %s of %s needs %s for its output, not %s", traits->name,
                       lf_type_name(input), wanted, lf_type_name(output));
    return LF_OK;
}

uint64_t lf_operator_empty_integer(lf_operator op, lf_type type) {
    double empty = operators[op].empty;
    if (op == LF_AND)
        return lf_highest_integer(type) | lf_lowest_integer(type);
    if (isinf(empty))
        return empty > 0 ? lf_highest_integer(type) : lf_lowest_integer(type);
    return (uint64_t)(int64_t)empty;
}
