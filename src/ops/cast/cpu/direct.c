/* Casts so cheap that holding their items would cost more than they do: integers that wrap, the
 * types that an f32 cannot hold to the nearest f32, any type to the nearest f64, and f16 and bf16
 * to themselves. */
#include "ops/cast/cpu/items.h"

#include <lanefold/formats/half.h>

LF_INLINE void wrap(lf_type from, uint32_t size, uint64_t mask, lf_map_batch batch) {
    for (int64_t first = 0; lf_map_enter(&batch, first, size, size_of(from), 1);
         first += LF_GROUP) {
        INDEPENDENT
        for (int64_t i = first; i < first + LF_GROUP; i++)
            lf_store_bits(batch.to + i * size, size,
                          lf_decode_integer(from, item_at(from, batch.from[0], i)) & mask);
    }
}

LF_INLINE void convert(lf_type from, lf_type type, lf_map_batch batch) {
    uint32_t size = size_of(type);
    for (int64_t first = 0; lf_map_enter(&batch, first, size, size_of(from), 1);
         first += LF_GROUP) {
        INDEPENDENT
        for (int64_t i = first; i < first + LF_GROUP; i++) {
            uint64_t code = item_at(from, batch.from[0], i);
            lf_store_bits(batch.to + i * size, size,
                          size == 2 ? lf_half_canonical(type, (uint16_t)code)
                                    : lf_convert(type, from, code, (lf_rule){}));
        }
    }
}

LF_INLINE void run_as(lf_type from, lf_type type, lf_map_batch batch) {
    if (type == LF_F64)
        return convert(from, LF_F64, batch);
    if (type == LF_F32 && !lf_fits_f32(from))
        return convert(from, LF_F32, batch);
    if (from == LF_F16 || from == LF_BF16)
        return convert(from, from, batch);
    switch (lf_type_is_float(from) ? 0 : size_of(type)) {
    case 1: wrap(from, 1, lf_code_mask(type), batch); break;
    case 2: wrap(from, 2, ~0ULL, batch); break;
    case 4: wrap(from, 4, ~0ULL, batch); break;
    case 8: wrap(from, 8, ~0ULL, batch); break;
    default: break;
    }
}

static void run(const void *argument, const lf_map_batch *batch) {
#define CASE(type)                                                                                 \
    case type: run_as(type, job->to, *batch); break
    const lf_cast_job *job = argument;
    switch (job->from) {
        LF_BYTE_TYPES(CASE);
        LF_WIDER_TYPES(CASE);
    default: break;
    }
#undef CASE
}

const lf_cast_route LF_KERNEL_NAME(lf_cast) = {run};
