/* The narrow route on the CPU, in loops that clang vectorises. */
#include "ops/cast/cpu/items.h"

/* Items of f32, f16 or bf16. */
typedef struct batch {
    lf_type type;
    char *to;
    const char *from;
    const uint32_t *random;
    int64_t count;
} batch;

/* With a canonical NaN, this is a whole cast to f32. */
LF_INLINE void decode_as(lf_type from, uint32_t *values, const char *items, int64_t count) {
    INDEPENDENT
    for (int64_t i = 0; i < count; i++) {
        float value = lf_hold_narrow(from, item_at(from, items, i));
        bool canonical = from != LF_F16 && from != LF_BF16 && from != LF_E5M2 && from != LF_F32;
        values[i] = !canonical && value != value ? LF_F32_NAN : lf_f32_bits(value);
    }
}

static void decode(lf_type from, void *values, const char *items, int64_t count) {
#define CASE(type)                                                                                 \
    case type: decode_as(type, values, items, count); break
    switch (from) {
        LF_BYTE_TYPES(CASE);
        LF_WIDER_TYPES(CASE);
    default: __builtin_unreachable();
    }
#undef CASE
}

LF_INLINE void encode_by(lf_type to, uint32_t size, lf_type from, lf_manner manner, lf_cast_job job,
                         batch items) {
    INDEPENDENT
    for (int64_t i = 0; i < items.count; i++) {
        lf_rule rule = lf_cast_rule(job, manner, manner == LF_AT_RANDOM ? items.random[i] : 0);
        float value = lf_decode(from, (uint32_t)item_at(from, items.from, i));
        lf_store_bits(items.to + i * size, size,
                      lf_type_is_integer(to) ? lf_encode_integer(to, value, rule)
                                             : lf_convert_f32(to, value, rule));
    }
}

/* The commonest casts decode as they go. */
static bool is_fused(lf_cast_job job) {
    return job.from == LF_F32 ||
           ((job.from == LF_BF16 || job.from == LF_F16) && job.to != LF_F32 && job.to != LF_BOOL &&
            job.rounding == LF_NEAREST_EVEN && (lf_code_bits(job.to) <= 8 || !job.saturate));
}

LF_INLINE void encode_as(lf_type to, uint32_t size, lf_cast_job job, batch items) {
    lf_cast_job fused = size == 2 ? (lf_cast_job){} : job;
    if (to == LF_F32 || to == LF_BOOL)
        encode_by(to, size, LF_F32, LF_TO_NEAREST, job, items);
    else if (items.type == LF_BF16)
        encode_by(to, size, LF_BF16, LF_TO_NEAREST, fused, items);
    else if (items.type == LF_F16)
        encode_by(to, size, LF_F16, LF_TO_NEAREST, fused, items);
    else if (job.rounding == LF_STOCHASTIC)
        encode_by(to, size, LF_F32, LF_AT_RANDOM, job, items);
    else if (job.rounding != LF_NEAREST_EVEN)
        encode_by(to, size, LF_F32, LF_DIRECTED, job, items);
    else if (size == 2 && !job.saturate)
        encode_by(to, size, LF_F32, LF_TO_NEAREST, fused, items);
    else
        encode_by(to, size, LF_F32, LF_TO_NEAREST, job, items);
}

static void encode(lf_cast_job job, batch items) {
#define CASE(type)                                                                                 \
    case type: encode_as(type, size_of(type), job, items); break
    switch (job.to) {
        LF_BYTE_FLOATS(CASE);
        CASE(LF_F16);
        CASE(LF_BF16);
        CASE(LF_F32);
        CASE(LF_BOOL);
    case LF_I32:
    case LF_U32: encode_as(lf_integer_of(job.to, 32), 4, job, items); break;
    case LF_I16:
    case LF_U16: encode_as(lf_integer_of(job.to, 16), 2, job, items); break;
    default: encode_as(lf_some_integer(job.to, 8), 1, job, items);
    }
#undef CASE
}

static void run(const void *argument, void *to, const void *const *from, int32_t count) {
    lf_cast_job job = *(const lf_cast_job *)argument;
    const uint32_t *random = job.rounding == LF_STOCHASTIC ? from[1] : nullptr;
    if (job.to == LF_F32 && !job.saturate) {
        decode(job.from, to, from[0], count);
        return;
    }
    if (is_fused(job)) {
        encode(job, (batch){job.from, to, from[0], random, count});
        return;
    }
    alignas(64) float values[LF_CAST_BATCH];
    for (int64_t done = 0; done < count; done += LF_CAST_BATCH) {
        int64_t items = LF_MINIMUM(count - done, LF_CAST_BATCH);
        decode(job.from, values, (const char *)from[0] + done * size_of(job.from), items);
        encode(job, (batch){LF_F32, (char *)to + done * size_of(job.to), (const char *)values,
                            random ? random + done : nullptr, items});
    }
}

const lf_cast_route LF_KERNEL_NAME(lf_cast) = {run};
