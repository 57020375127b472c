/* Casts so cheap that holding their items would cost more than they do: integers that wrap, the
 * types that an f32 cannot hold to the nearest f32, any type to the nearest f64, and f16 and bf16
 * to themselves. */
#include "ops/cast/cpu/items.h"

#include <lanefold/formats/half.h>

LF_INLINE void wrap(lf_type from, uint32_t size, uint64_t mask, char *to, const char *items,
                    int64_t count) {
    INDEPENDENT
    for (int64_t i = 0; i < count; i++)
        lf_store_bits(to + i * size, size, lf_decode_integer(from, item_at(from, items, i)) & mask);
}

LF_INLINE void convert(lf_type from, lf_type type, char *to, const char *items, int64_t count) {
    INDEPENDENT
    for (int64_t i = 0; i < count; i++) {
        uint64_t code = item_at(from, items, i);
        lf_store_bits(to + i * size_of(type), size_of(type),
                      size_of(type) == 2 ? lf_half_canonical(type, (uint16_t)code)
                                         : lf_convert(type, from, code, (lf_rule){}));
    }
}

LF_INLINE void run_as(lf_type from, lf_type type, char *to, const char *items, int64_t count) {
    if (type == LF_F64)
        return convert(from, LF_F64, to, items, count);
    if (type == LF_F32 && !lf_fits_f32(from))
        return convert(from, LF_F32, to, items, count);
    if (from == LF_F16 || from == LF_BF16)
        return convert(from, from, to, items, count);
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
