#include "oracle/function.h"

#include "oracle/place.h"

/* A result is cut to so many bits, and one more says whether that lost anything. With two bits
 * beyond a format's, rounding it again gives what rounding once would. */
enum { WORKING_BITS = 16 };

static int reciprocal(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
    return mpfr_ui_div(result, 1, x, rounding);
}

/* MPFR gives +infinity for -0, and IEEE 754 keeps the sign. */
static int reciprocal_root(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
    return mpfr_zero_p(x) ? reciprocal(result, x, rounding) : mpfr_rec_sqrt(result, x, rounding);
}

static int (*const unary[])(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t) = {
    [LF_FUNCTION_NEG] = mpfr_neg,          [LF_FUNCTION_ABS] = mpfr_abs,
    [LF_FUNCTION_CEIL] = mpfr_rint_ceil,   [LF_FUNCTION_FLOOR] = mpfr_rint_floor,
    [LF_FUNCTION_TRUNC] = mpfr_rint_trunc, [LF_FUNCTION_RINT] = mpfr_rint_roundeven,
    [LF_FUNCTION_RCP] = reciprocal,        [LF_FUNCTION_SQRT] = mpfr_sqrt,
    [LF_FUNCTION_RSQRT] = reciprocal_root, [LF_FUNCTION_EXP] = mpfr_exp,
    [LF_FUNCTION_EXP2] = mpfr_exp2,        [LF_FUNCTION_EXP10] = mpfr_exp10,
    [LF_FUNCTION_LOG] = mpfr_log,          [LF_FUNCTION_LOG2] = mpfr_log2,
    [LF_FUNCTION_LOG10] = mpfr_log10,      [LF_FUNCTION_SIN] = mpfr_sin,
    [LF_FUNCTION_COS] = mpfr_cos,          [LF_FUNCTION_TANH] = mpfr_tanh,
};

/* Rounds toward zero, and returns 0 if that was exact. */
static int compute(mpfr_t result, lf_function function, mpfr_t a, mpfr_t b, mpfr_t c) {
    switch (function) {
    case LF_FUNCTION_ADD:
    case LF_FUNCTION_ADD_SAT: return mpfr_add(result, a, b, MPFR_RNDZ);
    case LF_FUNCTION_SUB:
    case LF_FUNCTION_SUB_SAT: return mpfr_sub(result, a, b, MPFR_RNDZ);
    case LF_FUNCTION_MUL:
    case LF_FUNCTION_MUL_SAT: return mpfr_mul(result, a, b, MPFR_RNDZ);
    case LF_FUNCTION_DIV: return mpfr_div(result, a, b, MPFR_RNDZ);
    case LF_FUNCTION_FMA:
    case LF_FUNCTION_FMA_SAT:
    case LF_FUNCTION_FMA_RELU: return mpfr_fma(result, a, b, c, MPFR_RNDZ);
    case LF_FUNCTION_MIN:
    case LF_FUNCTION_FMIN: return mpfr_min(result, a, b, MPFR_RNDZ);
    case LF_FUNCTION_MAX:
    case LF_FUNCTION_FMAX: return mpfr_max(result, a, b, MPFR_RNDZ);
    default: return unary[function](result, a, MPFR_RNDZ);
    }
}

static bool compare(lf_function function, mpfr_t a, mpfr_t b) {
    switch (function) {
    case LF_FUNCTION_EQ: return mpfr_equal_p(a, b);
    case LF_FUNCTION_NE: return mpfr_lessgreater_p(a, b);
    case LF_FUNCTION_LT: return mpfr_less_p(a, b);
    case LF_FUNCTION_LE: return mpfr_lessequal_p(a, b);
    case LF_FUNCTION_GT: return mpfr_greater_p(a, b);
    case LF_FUNCTION_GE: return mpfr_greaterequal_p(a, b);
    case LF_FUNCTION_EQU: return !mpfr_lessgreater_p(a, b);
    case LF_FUNCTION_NEU: return !mpfr_equal_p(a, b);
    case LF_FUNCTION_LTU: return !mpfr_greaterequal_p(a, b);
    case LF_FUNCTION_LEU: return !mpfr_greater_p(a, b);
    case LF_FUNCTION_GTU: return !mpfr_lessequal_p(a, b);
    case LF_FUNCTION_GEU: return !mpfr_less_p(a, b);
    case LF_FUNCTION_ISNAN: return mpfr_nan_p(a);
    default: return mpfr_inf_p(a);
    }
}

static void clamp(mpfr_t value, lf_function function) {
    bool saturates = function >= LF_FUNCTION_ADD_SAT && function <= LF_FUNCTION_FMA_SAT;
    if (!saturates && function != LF_FUNCTION_FMA_RELU)
        return;
    if (mpfr_nan_p(value) ? saturates : mpfr_signbit(value))
        mpfr_set_zero(value, 1);
    else if (saturates && mpfr_cmp_ui(value, 1) > 0)
        mpfr_set_ui(value, 1, MPFR_RNDN);
}

uint16_t function_result(const format *half, lf_function function, const uint16_t inputs[3]) {
    MPFR_DECL_INIT(a, WORKING_BITS);
    MPFR_DECL_INIT(b, WORKING_BITS);
    MPFR_DECL_INIT(c, WORKING_BITS);
    const lf_function_info *info = lf_function_describe(function);
    for (int32_t i = 0; i < info->inputs; i++)
        set_real(i == 0 ? a : i == 1 ? b : c, decode(*half, inputs[i]));
    if (info->compares)
        return compare(function, a, b);
    if ((function == LF_FUNCTION_MIN || function == LF_FUNCTION_MAX) && mpfr_unordered_p(a, b))
        return (uint16_t)half->nan;

    MPFR_DECL_INIT(cut, WORKING_BITS);
    MPFR_DECL_INIT(odd, WORKING_BITS + 1);
    int lost = compute(cut, function, a, b, c);
    mpfr_set(odd, cut, MPFR_RNDN);
    if (lost != 0)
        (lost < 0 ? mpfr_nextabove : mpfr_nextbelow)(odd);
    clamp(odd, function);
    return (uint16_t)code_at(half, locate(half, odd), LF_NEAREST_EVEN, false, 0);
}
