#include "ops/cast/coder.h"

static const uint32_t each_byte = 0x01010101, top_bits = 0x80808080;

static float power_of_two(int32_t exponent) {
    return lf_f32_from_bits(exponent > -127 ? (uint32_t)(exponent + 127) << 23
                                            : 1U << (exponent + 149));
}

static lf_coder scaled_for(uint32_t fraction_bits, int32_t bias) {
    return (lf_coder){
        .floor = 1.5F * power_of_two(1 - bias),
        .lift = power_of_two(23 - (int32_t)fraction_bits),
        .drop = power_of_two(bias - 127),
        .fraction_bits = fraction_bits,
        .least_normal = lf_f32_bits(power_of_two(1 - bias)),
        .spread = 2U << fraction_bits,
        .unbias = ((uint32_t)(bias - 127) << 23) * (2U << fraction_bits),
    };
}

static lf_coder integer_coder(lf_type type) {
    lf_coder coder = scaled_for(7, -6); /* whose subnormals are the integers up to 127 */
    uint32_t mask = (uint32_t)lf_code_mask(type), highest = mask >> lf_type_is_signed_integer(type);
    coder.high = (float)highest;
    coder.low = -(float)(mask - highest);
    coder.signs = lf_type_is_signed_integer(type) ? top_bits : 0;
    coder.flip = mask;
    return coder;
}

static lf_coder float_coder(lf_format format, lf_rounding rounding, bool saturate) {
    lf_coder coder = scaled_for(format.fraction_bits, (int32_t)format.bias);
    uint32_t limit = saturate ? format.largest : format.overflow;
    /* From just under an overflow, a rounding toward zero gives the largest value. */
    bool under = limit != format.largest && lf_manner_of(rounding) == LF_DIRECTED;
    coder.high = lf_f32_from_bits(lf_f32_bits(lf_byte_bound(format, limit)) - under);
    coder.low = -coder.high;
    coder.signs = top_bits;
    if (lf_signless_code(format) == ~0U)
        coder.never_signless = top_bits;
    else
        coder.signless = lf_signless_code(format) * each_byte;
    coder.flip = format.sign;
    return coder;
}

lf_coder lf_coder_for(lf_type type, lf_rounding rounding, bool saturate) {
    lf_coder coder = lf_type_is_integer(type) ? integer_coder(type)
                                              : float_coder(lf_format_of(type), rounding, saturate);
    lf_rule rule = lf_make_rule(LF_NEAREST_EVEN, saturate, 0);
    coder.push = lf_away(rounding, false) >> 8;
    coder.push_of_sign = (lf_away(rounding, true) >> 8) - coder.push;
    coder.away = lf_away(rounding, false) & top_bits;
    coder.away_if_negative = lf_away(rounding, true) & top_bits;
    coder.nan = (uint32_t)lf_convert_f32(type, __builtin_nanf(""), rule);
    coder.plus_infinity = (uint32_t)lf_convert_f32(type, __builtin_inff(), rule);
    coder.minus_infinity = (uint32_t)lf_convert_f32(type, -__builtin_inff(), rule);
    return coder;
}

static uint32_t pair_of(lf_type type, float value) {
    return lf_encode(type, value, lf_make_rule(LF_TOWARD_ZERO, false, 0)) * 0x10001;
}

bool lf_pair_coder_for(lf_cast_job job, const lf_coder *coder, lf_pair_coder *pairs) {
    if ((job.from != LF_F16 && job.from != LF_BF16) || job.rounding == LF_STOCHASTIC)
        return false;
    lf_format input = lf_format_of(job.from);
    bool integer = lf_type_is_integer(job.to);
    uint32_t spare = input.fraction_bits - (integer ? 0 : coder->fraction_bits);
    float lift = power_of_two((int32_t)spare);
    if (integer ? coder->high > lift : coder->high * lift > lf_decode(job.from, input.largest))
        return false;
    *pairs = (lf_pair_coder){
        .low = pair_of(job.from, coder->low),
        .high = pair_of(job.from, coder->high),
        .least_normal = pair_of(job.from, lf_f32_from_bits(coder->least_normal)),
        .drop = pair_of(job.from, coder->drop * power_of_two(127 - (int32_t)input.bias)),
        .lift = pair_of(job.from, lift),
        .lower = pair_of(job.from, -lift),
        .spare = spare,
        .signs = coder->flip * each_byte,
        .sign_shift = 8 - lf_code_bits(job.to),
    };
    return true;
}
