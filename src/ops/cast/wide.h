/* The middle of the wide route, for host and device code: from held items to codes. */
#pragma once

#include "ops/cast/route.h"

/* On a GPU the count is a constant. */
#ifndef LF_EACH_HELD
#define LF_EACH_HELD LF_UNROLL
#endif

typedef struct held_items {
    uint64_t *words;
    const uint32_t *random;
    int64_t count;
} held_items;

LF_INLINE void convert_by(lf_type to, bool from_f64, lf_manner manner, lf_cast_job job,
                          held_items items) {
    LF_KEEP_BRANCH(0);
    bool has_sign = lf_type_is_signed_integer(job.from);
    LF_EACH_HELD
    for (int64_t i = 0; i < items.count; i++) {
        lf_rule rule = lf_cast_rule(job, manner, manner == LF_AT_RANDOM ? items.random[i] : 0);
        uint64_t word = items.words[i];
        items.words[i] = from_f64 ? lf_convert_f64(to, lf_f64_from_bits(word), rule)
                                  : lf_convert_integer(to, has_sign, word, rule);
    }
}

LF_INLINE void convert_to(lf_type to, bool from_f64, lf_cast_job job, held_items items) {
    switch (lf_manner_of(job.rounding)) {
    case LF_TO_NEAREST: convert_by(to, from_f64, LF_TO_NEAREST, job, items); break;
    case LF_DIRECTED: convert_by(to, from_f64, LF_DIRECTED, job, items); break;
    default: convert_by(to, from_f64, LF_AT_RANDOM, job, items);
    }
}

/* Only stochastic rounding brings a narrow float here. */
LF_INLINE void convert_to_narrow(bool from_f64, lf_cast_job job, held_items items) {
    lf_format format = lf_format_of(job.to);
    LF_EACH_HELD
    for (int64_t i = 0; i < items.count; i++) {
        LF_KEEP_BRANCH(0); /* or a GPU works on all items at once, and runs out of registers */
        uint64_t word = items.words[i];
        bool negative = lf_type_is_signed_integer(job.from) && word >> 63 != 0;
        lf_exact value = from_f64 ? lf_exact_f64(lf_f64_from_bits(word))
                                  : lf_exact_integer(negative, negative ? 0 - word : word);
        items.words[i] =
            lf_encode_exact(format, value, lf_cast_rule(job, LF_AT_RANDOM, items.random[i]));
    }
}

LF_INLINE void convert_from(bool from_f64, lf_cast_job job, held_items items) {
    if (job.to == LF_F64 && from_f64)
        convert_by(LF_F64, true, LF_TO_NEAREST, job, items);
    else if (job.to == LF_F64)
        convert_to(LF_F64, false, job, items);
    else if (job.to == LF_F32)
        convert_to(LF_F32, from_f64, job, items);
    else if (!lf_type_is_integer(job.to))
        convert_to_narrow(from_f64, job, items);
    else if (!from_f64 && !job.saturate)
        convert_by(lf_some_integer(job.to, 64), false, LF_TO_NEAREST, (lf_cast_job){}, items);
    else if (!from_f64)
        convert_by(lf_some_integer(job.to, 64), false, LF_TO_NEAREST, job, items);
    else if (lf_code_bits(job.to) == 64)
        convert_to(lf_integer_of(job.to, 64), true, job, items);
    else
        convert_to(lf_some_integer(job.to, 32), true, job, items);
}

LF_INLINE void convert_held(lf_cast_job job, held_items items) {
    if (lf_cast_holds_f64(job))
        convert_from(true, job, items);
    else
        convert_from(false, job, items);
}
