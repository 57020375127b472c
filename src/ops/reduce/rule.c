#include "ops/reduce/rule.h"

#include "core/arithmetic.h"
#include "core/error.h"
#include "core/type.h"

#include <lanefold/formats/format.h>
#include <lanefold/reduce.h>

#include <math.h>

static lf_number number_from(double value) {
    return (lf_number){fabs(value) < 0x1p63 ? (uint64_t)(int64_t)value : 0, value, (float)value};
}

/* The operator whose accumulator yields both results. */
static lf_status lead_of_pair(const lf_operator *ops, lf_operator *lead) {
    static const struct {
        lf_operator lead, other;
    } pairs[] = {
        {LF_MAX, LF_MIN},    {LF_VAR, LF_MEAN},   {LF_STD, LF_MEAN},
        {LF_ARGMIN, LF_MIN}, {LF_ARGMAX, LF_MAX}, {LF_ARGABSMAX, LF_ABSMAX},
    };
    for (size_t i = 0; i < LF_LENGTH(pairs); i++)
        for (int first = 0; first < 2; first++)
            if (ops[first] == pairs[i].lead && ops[1 - first] == pairs[i].other) {
                *lead = pairs[i].lead;
                return LF_OK;
            }
    return LF_FAIL(LF_ERROR_ARGUMENT,
                   "%s and %s do not come from one pass; the pairs are min and max, mean and var "
                   "or std, and an arg operator with its value",
                   lf_operator_name(ops[0]), lf_operator_name(ops[1]));
}

static lf_status add_result(lf_operator op, lf_type input, lf_type output, lf_result *result) {
    const lf_operator_traits *traits;
    LF_TRY(lf_operator_lookup(op, &traits));
    LF_TRY(lf_operator_check_types(op, input, output));
    *result = (lf_result){.op = lf_operator_into(op, output),
                          .type = output,
                          .empty = number_from(traits->empty),
                          .index = traits->accumulator == LF_CLASS_position};
    if (!lf_is_float(output))
        result->empty.whole = lf_operator_empty_integer(op, input);
    return LF_OK;
}

static lf_status set_scale(const lf_scale *scale, lf_reduce_rule *rule) {
    if (!scale || (scale->alpha == 1 && scale->beta == 0))
        return LF_OK;
    rule->scaled = true;
    rule->alpha = number_from(scale->alpha);
    rule->beta = number_from(scale->beta);
    bool whole = (double)(int64_t)rule->alpha.whole == scale->alpha &&
                 (double)(int64_t)rule->beta.whole == scale->beta;
    const lf_result *value = &rule->results[rule->paired && rule->results[0].index];
    if (value->index || value->type == LF_BOOL)
        return LF_FAIL(LF_ERROR_ARGUMENT, "alpha %g and beta %g cannot scale %s", scale->alpha,
                       scale->beta, value->index ? "an index" : "a bool");
    if (!lf_is_float(value->type) && !whole)
        return LF_FAIL(LF_ERROR_ARGUMENT,
                       "alpha %g and beta %g must be whole numbers, since the output is %s",
                       scale->alpha, scale->beta, lf_type_name(value->type));
    return LF_OK;
}

static lf_status choose_lane(const lf_reduce_rule *rule, lf_type accumulator, lf_variant *variant) {
    lf_type input = rule->reading.type;
    bool floats = lf_type_is_float(input), wide_output = false;
    for (int i = 0; i <= rule->paired; i++) {
        floats |= lf_is_float(rule->results[i].type);
        wide_output |= !rule->results[i].index && lf_item_size(rule->results[i].type) == 8;
    }
    uint32_t size = lf_item_size(input);
    if (floats) {
        bool wide = !lf_type_is_float(input) || size == 8 || wide_output || accumulator == LF_F64;
        variant->lane = wide ? LF_LANE_f64 : LF_LANE_f32;
    } else {
        /* A tile of 16-bit items sums within 32 bits, and the sums of tiles are always 64-bit. */
        bool grows = variant->accumulator == LF_CLASS_product ||
                     (variant->accumulator == LF_CLASS_sum && size == 4);
        variant->lane = size == 8 || (grows && wide_output) ? LF_LANE_u64 : LF_LANE_u32;
    }
    lf_type used = variant->lane == LF_LANE_f32 ? LF_F32 : LF_F64;
    if (accumulator == LF_TYPE_DEFAULT || (floats && accumulator == used))
        return LF_OK;
    const char *name = lf_type_name(accumulator);
    return LF_FAIL(LF_ERROR_TYPE, "the accumulator cannot be %s here: %s", name ? name : "that",
                   floats ? "it is f64, or f32 when input and output are floats no wider"
                          : "integers accumulate in the output's type");
}

lf_status lf_reduce_rule_make(int count, const lf_operator *ops, lf_type input,
                              const lf_type *outputs, const lf_reduce_options *options,
                              lf_reduce_rule *rule, lf_variant *variant) {
    if (options->nan != LF_NAN_PROPAGATE && options->nan != LF_NAN_IGNORE)
        return LF_FAIL(LF_ERROR_ARGUMENT, "nan is %d, which is not a policy", (int)options->nan);
    if (!isfinite(options->ddof))
        return LF_FAIL(LF_ERROR_ARGUMENT, "ddof is %g, but must be finite", options->ddof);
    *rule = (lf_reduce_rule){
        .ignore_nan = options->nan == LF_NAN_IGNORE && lf_type_is_float(input),
        .paired = count == 2,
        .ddof = number_from(options->ddof),
    };
    for (int i = 0; i < count; i++)
        LF_TRY(add_result(ops[i], input, outputs[i], &rule->results[i]));
    lf_operator lead = rule->results[0].op;
    if (rule->paired)
        LF_TRY(lead_of_pair(ops, &lead));
    if (options->ddof != 0 && lead != LF_VAR && lead != LF_STD)
        return LF_FAIL(LF_ERROR_ARGUMENT, "ddof is %g, but only var and std take it, not %s",
                       options->ddof, lf_operator_name(ops[0]));
    LF_TRY(set_scale(options->scale, rule));

    const lf_operator_traits *traits;
    LF_TRY(lf_operator_lookup(lead, &traits));
    rule->reading = lf_reading_for(lead, input);
    /* Only the moments class counts the items that are not NaN. */
    variant->accumulator =
        lead == LF_MEAN && rule->ignore_nan ? LF_CLASS_moments : traits->accumulator;
    rule->second_pass = traits->accumulator == LF_CLASS_extrema ? rule->paired || rule->ignore_nan
                                                                : lead != LF_MEAN;
    return choose_lane(rule, options->accumulator, variant);
}
