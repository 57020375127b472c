/* How kernels cast, for host and device code. No kernel is compiled for a pair of types: an item is
 * decoded by its type, held in a form of the route's, and encoded by the other type.
 *
 * The narrow route holds an f32. A wider input is rounded to odd on the way, which changes no
 * result of 16 bits or fewer, unless that is stochastic. The wide route takes all other casts, and
 * holds an f64 or a 64-bit integer. */
#pragma once

#include "core/type.h"

#include <lanefold/formats/convert.h>

typedef struct lf_cast_job {
    lf_type to, from; /* not marked as padded */
    lf_rounding rounding;
    bool saturate;
} lf_cast_job;

LF_INLINE bool lf_cast_wraps(lf_cast_job job) {
    return lf_type_is_integer(job.to) && !lf_type_is_float(job.from) && !job.saturate;
}

LF_INLINE bool lf_cast_is_narrow(lf_cast_job job) {
    if (lf_cast_wraps(job))
        return false;
    if (lf_fits_f32(job.from))
        return lf_code_bits(job.to) <= 32;
    return lf_code_bits(job.to) <= 16 && job.rounding != LF_STOCHASTIC;
}

/* Whether 256 results of up to `most_bits` are all that the cast can give. */
LF_INLINE bool lf_cast_has_table(lf_cast_job job, uint32_t most_bits) {
    return lf_code_bits(job.from) <= 8 && lf_code_bits(job.to) <= most_bits &&
           job.rounding != LF_STOCHASTIC;
}

/* Whether the wide route holds an f64. */
LF_INLINE bool lf_cast_holds_f64(lf_cast_job job) {
    return lf_type_is_float(job.from) || (lf_type_is_float(job.to) && lf_code_bits(job.from) < 64);
}

/* An integer type with the sign of `type`, of which the compiler can see that it is one. */
LF_INLINE lf_type lf_integer_of(lf_type type, uint32_t bits) {
    return (lf_type)(0x10000 | bits << 8 | (type & 1));
}

/* The same with the bits of `type`, and a constant bound on them. */
LF_INLINE lf_type lf_some_integer(lf_type type, uint32_t most_bits) {
    return lf_integer_of(type, lf_lesser(lf_code_bits(type), most_bits));
}

LF_INLINE float lf_hold_narrow(lf_type from, uint64_t code) {
    if (lf_fits_f32(from))
        return lf_to_f32(from, (uint32_t)code);
    if (from == LF_F64)
        return lf_f64_to_f32_odd(lf_f64_from_bits(code));
    if (lf_code_bits(from) == 32)
        return lf_f64_to_f32_odd(from == LF_I32 ? (double)(int32_t)code : (double)(uint32_t)code);
    bool negative = from == LF_I64 && code >> 63 != 0;
    lf_exact exact = lf_exact_integer(negative, negative ? 0 - code : code);
    return lf_f32_from_bits(exact.kept | (exact.rest != 0));
}

/* `as_f64` is lf_cast_holds_f64. */
LF_INLINE uint64_t lf_hold_wide(lf_type from, bool as_f64, uint64_t code) {
    if (!lf_type_is_float(from) && (!as_f64 || lf_code_bits(from) == 64))
        return lf_decode_integer(from, code);
    if (from == LF_I32 || from == LF_U32)
        return lf_f64_bits(from == LF_I32 ? (double)(int32_t)code : (double)(uint32_t)code);
    return from == LF_F64 ? code : lf_f64_bits(lf_to_f32(from, (uint32_t)code));
}

/* The three kinds of rounding that get code of their own. The directed ones share theirs. */
typedef enum lf_manner { LF_TO_NEAREST, LF_DIRECTED, LF_AT_RANDOM } lf_manner;

LF_INLINE lf_manner lf_manner_of(lf_rounding rounding) {
    return rounding == LF_NEAREST_EVEN ? LF_TO_NEAREST
           : rounding == LF_STOCHASTIC ? LF_AT_RANDOM
                                       : LF_DIRECTED;
}

/* `manner` is the job's, as a constant. */
LF_INLINE lf_rule lf_cast_rule(lf_cast_job job, lf_manner manner, uint32_t random) {
    lf_rounding rounding = manner == LF_TO_NEAREST  ? LF_NEAREST_EVEN
                           : manner == LF_AT_RANDOM ? LF_STOCHASTIC
                                                    : (lf_rounding)lf_greater(job.rounding & 3, 1);
    return lf_make_rule(rounding, job.saturate, random);
}

/* In a kernel's loop. What every type derives from the job would else be kept in registers. */
LF_INLINE lf_cast_job lf_cast_job_afresh(const lf_cast_job *job) {
    uint32_t to = job->to, rounding = job->rounding, saturate = job->saturate;
    LF_FORGET(to);
    LF_FORGET(rounding);
    LF_FORGET(saturate);
    return (lf_cast_job){(lf_type)to, job->from, (lf_rounding)rounding, saturate != 0};
}

/* The types that get code of their own, for the cases of a switch. */
// clang-format off
#define LF_BYTE_FLOATS(X)                                                                          \
    X(LF_E4M3FN); X(LF_E5M2); X(LF_E4M3FNUZ); X(LF_E5M2FNUZ); X(LF_E8M0); X(LF_E2M3); X(LF_E3M2);  \
    X(LF_E2M1)
#define LF_BYTE_TYPES(X) LF_BYTE_FLOATS(X); X(LF_BOOL); X(LF_I8); X(LF_U8); X(LF_I4); X(LF_U4)
#define LF_WIDER_TYPES(X)                                                                          \
    X(LF_F32); X(LF_BF16); X(LF_F16); X(LF_F64); X(LF_I16); X(LF_U16); X(LF_I32); X(LF_U32);       \
    X(LF_I64); X(LF_U64)
// clang-format on
