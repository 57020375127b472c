/* Casts so cheap that holding their items would cost more than they do: integers that wrap, and the
 * types that an f32 cannot hold, to the nearest f32. */
#include "ops/cast/cpu/items.h"

LF_INLINE void wrap(lf_type from, uint32_t size, uint64_t mask, char *to, const char *items,
                    int64_t count) {
    INDEPENDENT
    for (int64_t i = 0; i < count; i++)
        lf_store_bits(to + i * size, size, lf_decode_integer(from, item_at(from, items, i)) & mask);
}

LF_INLINE void run_as(lf_type from, lf_type type, char *to, const char *items, int64_t count) {
    if (!lf_fits_f32(from) && type == LF_F32) {
        INDEPENDENT
        for (int64_t i = 0; i < count; i++)
            ((uint32_t *)to)[i] =
                (uint32_t)lf_convert(LF_F32, from, item_at(from, items, i), (lf_rule){});
        return;
    }
    switch (lf_type_is_float(from) ? 0 : size_of(type)) {
    case 1: wrap(from, 1, lf_code_mask(type), to, items, count); break;
    case 2: wrap(from, 2, ~0ULL, to, items, count); break;
    case 4: wrap(from, 4, ~0ULL, to, items, count); break;
    case 8: wrap(from, 8, ~0ULL, to, items, count); break;
    default: break;
    }
}

static void run(const void *argument, void *to, const void *const *from, int32_t count) {
#define CASE(type)                                                                                 \
    case type: run_as(type, job->to, to, from[0], count); break
    const lf_cast_job *job = argument;
    switch (job->from) {
        LF_BYTE_TYPES(CASE);
        LF_WIDER_TYPES(CASE);
    default: break;
    }
#undef CASE
}

const lf_cast_route LF_KERNEL_NAME(lf_cast) = {run};
