/* The narrow route on the CPU, in loops that clang vectorises. */
#include "ops/cast/cpu/items.h"

LF_ISA_DECLARE(lf_cast_route, lf_cast_binades_u8);

/* With a canonical NaN, this is a whole cast to f32. */
LF_INLINE void decode_as(lf_type from, lf_map_batch batch) {
    uint32_t *values = (uint32_t *)batch.to;
    for (int64_t first = 0; lf_map_enter(&batch, first, 4, size_of(from), 1); first += LF_GROUP) {
        INDEPENDENT
        for (int64_t i = first; i < first + LF_GROUP; i++) {
            float value = lf_hold_narrow(from, item_at(from, batch.from[0], i));
            bool canonical = from != LF_F16 && from != LF_BF16 && from != LF_E5M2 && from != LF_F32;
            values[i] = !canonical && value != value ? LF_F32_NAN : lf_f32_bits(value);
        }
    }
}

static void decode(lf_type from, const lf_map_batch *batch) {
#define CASE(type)                                                                                 \
    case type: decode_as(type, *batch); break
    switch (from) {
        LF_BYTE_TYPES(CASE);
        LF_WIDER_TYPES(CASE);
    default: __builtin_unreachable();
    }
#undef CASE
}

/* From f32, f16 or bf16. */
LF_INLINE void encode_by(lf_type to, uint32_t size, lf_type from, lf_manner manner, lf_cast_job job,
                         lf_map_batch batch) {
    const uint32_t *random = (const uint32_t *)batch.from[1];
    for (int64_t first = 0; lf_map_enter(&batch, first, size, size_of(from), 1);
         first += LF_GROUP) {
        INDEPENDENT
        for (int64_t i = first; i < first + LF_GROUP; i++) {
            lf_rule rule = lf_cast_rule(job, manner, manner == LF_AT_RANDOM ? random[i] : 0);
            float value = lf_decode(from, (uint32_t)item_at(from, batch.from[0], i));
            lf_store_bits(batch.to + i * size, size,
                          lf_type_is_integer(to) ? lf_encode_integer(to, value, rule)
                                                 : lf_convert_f32(to, value, rule));
        }
    }
}

/* The commonest casts decode as they go. */
static bool is_fused(lf_cast_job job) {
    return job.from == LF_F32 ||
           ((job.from == LF_BF16 || job.from == LF_F16) && job.to != LF_F32 && job.to != LF_BOOL &&
            job.rounding == LF_NEAREST_EVEN && (lf_code_bits(job.to) <= 8 || !job.saturate));
}

LF_INLINE void encode_as(lf_type to, uint32_t size, lf_cast_job job, lf_map_batch batch) {
    lf_cast_job fused = size == 2 ? (lf_cast_job){} : job;
    if (to == LF_F32 || to == LF_BOOL)
        encode_by(to, size, LF_F32, LF_TO_NEAREST, job, batch);
    else if (job.rounding == LF_STOCHASTIC)
        encode_by(to, size, LF_F32, LF_AT_RANDOM, job, batch);
    else if (job.from == LF_BF16)
        encode_by(to, size, LF_BF16, LF_TO_NEAREST, fused, batch);
    else if (job.from == LF_F16)
        encode_by(to, size, LF_F16, LF_TO_NEAREST, fused, batch);
    else if (job.rounding != LF_NEAREST_EVEN)
        encode_by(to, size, LF_F32, LF_DIRECTED, job, batch);
    else if (size == 2 && !job.saturate)
        encode_by(to, size, LF_F32, LF_TO_NEAREST, fused, batch);
    else
        encode_by(to, size, LF_F32, LF_TO_NEAREST, job, batch);
}

static void encode(lf_cast_job job, const lf_map_batch *batch) {
    if (lf_fits_binades(job))
        return LF_PASTE(lf_cast_binades_u8_, LF_ISA).run(&job, batch);
#define CASE(type)                                                                                 \
    case type: encode_as(type, size_of(type), job, *batch); break
    switch (job.to) {
        CASE(LF_E8M0);
        CASE(LF_F16);
        CASE(LF_BF16);
        CASE(LF_F32);
        CASE(LF_BOOL);
    case LF_I32:
    case LF_U32: encode_as(lf_integer_of(job.to, 32), 4, job, *batch); break;
    case LF_I16:
    case LF_U16: encode_as(lf_integer_of(job.to, 16), 2, job, *batch); break;
    default: encode_as(lf_some_integer(job.to, 8), 1, job, *batch);
    }
#undef CASE
}

/* Only the widest inputs take long enough to decode for that to share in the prefetching. */
static void run_in_two(lf_cast_job job, const lf_map_batch *whole, int64_t done) {
    alignas(64) float values[LF_CAST_BATCH];
    int64_t count = LF_MINIMUM(whole->count - done, LF_CAST_BATCH);
    lf_ahead output = lf_ahead_after(whole->ahead[LF_MAP_OUTPUT], done),
             input = lf_ahead_after(whole->ahead[LF_MAP_INPUT], done);
    lf_map_batch batch = {
        (char *)values,
        {whole->from[0] + done * size_of(job.from)},
        count,
        whole->prefetches,
        {lf_nothing_ahead(values), lf_split_ahead(&input, count, size_of(job.from) == 8 ? 5 : 0)}};
    decode(job.from, &batch);
    const char *random = job.rounding == LF_STOCHASTIC ? whole->from[1] + done * 4 : nullptr;
    batch = (lf_map_batch){whole->to + done * size_of(job.to),
                           {(char *)values, random},
                           count,
                           whole->prefetches,
                           {output, input}};
    job.from = LF_F32;
    encode(job, &batch);
}

static void run(const void *argument, const lf_map_batch *batch) {
    lf_cast_job job = *(const lf_cast_job *)argument;
    if (job.to == LF_F32 && !job.saturate)
        decode(job.from, batch);
    else if (is_fused(job))
        encode(job, batch);
    else
        for (int64_t done = 0; done < batch->count; done += LF_CAST_BATCH)
            run_in_two(job, batch, done);
}

const lf_cast_route LF_KERNEL_NAME(lf_cast) = {run};
