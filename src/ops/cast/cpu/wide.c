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

[[gnu::noinline]] static void convert(const lf_cast_job *job, uint64_t *words,
                                      const uint32_t *random) {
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
