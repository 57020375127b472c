/* The wide route on the CPU, in loops that clang vectorises. */
#include "ops/cast/cpu/items.h"

#define LF_EACH_HELD INDEPENDENT
#include "ops/cast/wide.h"

LF_INLINE void hold_as(lf_type from, bool as_f64, uint64_t *restrict words,
                       const char *restrict items) {
    if (lf_type_is_float(from) || (as_f64 && lf_code_bits(from) < 64))
        for (int64_t i = 0; i < LF_GROUP; i++)
            words[i] = lf_hold_wide(from, true, item_at(from, items, i));
    else
        for (int64_t i = 0; i < LF_GROUP; i++)
            words[i] = lf_hold_wide(from, false, item_at(from, items, i));
}

[[gnu::noinline]] static void hold(const lf_cast_job *job, uint64_t *words, const char *items) {
#define CASE(type)                                                                                 \
    case type: hold_as(type, lf_cast_holds_f64(*job), words, items); break
    switch (job->from) {
        LF_BYTE_TYPES(CASE);
        LF_WIDER_TYPES(CASE);
    default: __builtin_unreachable();
    }
#undef CASE
}

/* Where no f32 is subnormal, a push carries into an f64's bits as it would into the result's. */
LF_INLINE bool push_to_f32(const lf_cast_job *job, uint64_t *words, const uint32_t *random) {
    enum { DROPPED = 52 - 23 };
    uint64_t tiny = 0, least = lf_f64_bits(__FLT_MIN__) << 1, infinity = 0x7FFULL << 53;
    INDEPENDENT
    for (int64_t i = 0; i < LF_GROUP; i++)
        tiny |= (words[i] << 1) - 1 < least - 1;
    if (tiny)
        return false;
    INDEPENDENT
    for (int64_t i = 0; i < LF_GROUP; i++) {
        uint64_t push = lf_push(lf_make_rule(LF_STOCHASTIC, false, random[i]), false, 0);
        uint64_t word = (words[i] + (push >> (32 - DROPPED))) >> DROPPED << DROPPED;
        words[i] =
            lf_convert_f64(LF_F32, lf_f64_from_bits(words[i] << 1 < infinity ? word : words[i]),
                           lf_cast_rule(*job, LF_TO_NEAREST, 0));
    }
    return true;
}

[[gnu::noinline]] static void convert(const lf_cast_job *job, uint64_t *words,
                                      const uint32_t *random) {
    if (job->from == LF_F64 && job->to == LF_F32 && job->rounding == LF_STOCHASTIC &&
        push_to_f32(job, words, random))
        return;
    convert_held(*job, (held_items){words, random, LF_GROUP});
}

LF_INLINE void store_as(uint32_t size, char *restrict to, const uint64_t *restrict words) {
    INDEPENDENT
    for (int64_t i = 0; i < LF_GROUP; i++)
        lf_store_bits(to + i * size, size, words[i]);
}

/* A held group is 8 cache lines long, so it repays its own choice of loops. */
static void run(const void *argument, const lf_map_batch *given) {
    const lf_cast_job *job = argument;
    lf_map_batch batch = *given;
    alignas(64) uint64_t words[LF_GROUP];
    for (int64_t done = 0; done < batch.count; done += LF_GROUP) {
        hold(job, words, batch.from[0] + done * size_of(job->from));
        lf_prefetch_step(&batch.ahead[LF_MAP_INPUT], sizeof *words, true);
        convert(job, words,
                job->rounding == LF_STOCHASTIC ? (const uint32_t *)batch.from[1] + done : nullptr);
        lf_prefetch_step(&batch.ahead[LF_MAP_OUTPUT], sizeof *words, true);
        char *first = batch.to + done * size_of(job->to);
        switch (size_of(job->to)) {
        case 1: store_as(1, first, words); break;
        case 2: store_as(2, first, words); break;
        case 4: store_as(4, first, words); break;
        default: store_as(8, first, words);
        }
    }
}

const lf_cast_route LF_KERNEL_NAME(lf_cast) = {run};
