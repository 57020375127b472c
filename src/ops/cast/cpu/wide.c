/* The wide route on the CPU, in loops that clang vectorises. */
#include "ops/cast/cpu/items.h"

#define LF_EACH_HELD INDEPENDENT
#include "ops/cast/wide.h"

LF_INLINE void hold_as(lf_type from, bool as_f64, uint64_t *restrict words,
                       const char *restrict items, int64_t count) {
    if (lf_type_is_float(from) || (as_f64 && lf_code_bits(from) < 64))
        for (int64_t i = 0; i < count; i++)
            words[i] = lf_hold_wide(from, true, item_at(from, items, i));
    else
        for (int64_t i = 0; i < count; i++)
            words[i] = lf_hold_wide(from, false, item_at(from, items, i));
}

static void hold(lf_cast_job job, uint64_t *words, const char *items, int64_t count) {
#define CASE(type)                                                                                 \
    case type: hold_as(type, lf_cast_holds_f64(job), words, items, count); break
    switch (job.from) {
        LF_BYTE_TYPES(CASE);
        LF_WIDER_TYPES(CASE);
    default: __builtin_unreachable();
    }
#undef CASE
}

LF_INLINE void store_as(uint32_t size, char *restrict to, held_items codes) {
    for (int64_t i = 0; i < codes.count; i++)
        lf_store_bits(to + i * size, size, codes.words[i]);
}

static void run(const void *argument, void *to, const void *const *from, int32_t count) {
    lf_cast_job job = *(const lf_cast_job *)argument;
    alignas(64) uint64_t words[LF_CAST_BATCH];
    for (int64_t done = 0; done < count; done += LF_CAST_BATCH) {
        held_items items = {words, nullptr, LF_MINIMUM(count - done, LF_CAST_BATCH)};
        if (job.rounding == LF_STOCHASTIC)
            items.random = (const uint32_t *)from[1] + done;
        hold(job, words, (const char *)from[0] + done * size_of(job.from), items.count);
        convert_held(job, items);
        char *first = (char *)to + done * size_of(job.to);
        switch (size_of(job.to)) {
        case 1: store_as(1, first, items); break;
        case 2: store_as(2, first, items); break;
        case 4: store_as(4, first, items); break;
        default: store_as(8, first, items);
        }
    }
}

const lf_cast_route LF_KERNEL_NAME(lf_cast) = {run};
