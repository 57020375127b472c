/* Moving values of any size, and making indices. */
#pragma once

#include "ops/sort/gpu/radix/step.h"

LF_DEVICE char *value_stage(const lf_radix_arguments *job) {
    return (char *)key_stage() + job->key_stage_bytes;
}

/* Whether a pass stages each value's place in the tile, and fetches the value only to write it. */
LF_DEVICE bool is_by_place(const lf_radix_arguments *job, const step *now) {
    return job->cargo == LF_CARGO_PLACE ||
           (now->values_from ? now->wide_from : job->cargo == LF_CARGO_8);
}

LF_DEVICE uint64_t staged_value(const lf_radix_arguments *job, uint32_t place, bool wide) {
    const char *stage = value_stage(job);
    return wide ? ((const uint64_t *)stage)[place] : ((const uint32_t *)stage)[place];
}

/* These two are for values of 4 and 8 bytes. */
LF_DEVICE uint64_t load_value(const lf_radix_arguments *job, const step *now, int64_t from) {
    const char *source = lf_global(now->values_from);
    return !now->values_from                            ? (uint64_t)from
           : job->cargo == LF_CARGO_8 || now->wide_from ? ((const uint64_t *)source)[from]
                                                        : ((const uint32_t *)source)[from];
}

LF_DEVICE void store_value(const lf_radix_arguments *job, const step *now, int64_t to,
                           uint64_t value) {
    char *target = lf_global(now->values_to);
    if (job->cargo == LF_CARGO_8 || now->wide_to)
        ((uint64_t *)target)[to] = value;
    else
        ((uint32_t *)target)[to] = (uint32_t)value;
}

#define COPY_AS(type)                                                                              \
    LF_ROLLED                                                                                      \
    for (uint64_t at = 0; at < size; at += sizeof(type))                                           \
    *(type *)(target + at) = *(const type *)(source + at)

/* From one place in the step's source to one in its target. */
LF_DEVICE void move_value(const lf_radix_arguments *job, const step *now, int64_t from,
                          int64_t to) {
    typedef LF_FOUR_WORDS chunk;
    uint64_t size = (uint64_t)job->value_size;
    const char *source = lf_global(now->values_from) + (uint64_t)from * size;
    char *target = lf_global(now->values_to) + (uint64_t)to * size;
    if (job->cargo != LF_CARGO_PLACE)
        store_value(job, now, to, load_value(job, now, from));
    else if (job->value_alignment == 16)
        COPY_AS(chunk);
    else if (job->value_alignment >= 4)
        COPY_AS(uint32_t);
    else
        COPY_AS(uint8_t);
}
