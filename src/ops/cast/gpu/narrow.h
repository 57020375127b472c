/* The narrow route on a GPU. Each round branches once on the input's type and once on the
 * output's, for the whole block alike, so an item costs what it would with constant types. */
#include "ops/cast/gpu/pairs.h"
#include "ops/cast/plan.h"
#include "ops/map/gpu/quads.h"

enum { QUADS = LF_NARROW_QUADS, ITEMS = QUADS * LF_QUAD };

LF_DEVICE void decode_as(lf_type from, const lf_map_arguments *map, uint32_t round, float *values) {
    uint32_t bits = lf_code_bits(from), together = lf_fits_f32(from) ? QUADS : 1;
    LF_UNROLL
    for (uint32_t first = 0; first < QUADS; first += together) {
        LF_KEEP_BRANCH(from);
        quad codes[QUADS];
        read_quads(map, LF_MAP_INPUT, bits, round + first * LF_BLOCK, (int)together, codes);
        LF_UNROLL
        for (uint32_t i = 0; i < together * LF_QUAD; i++)
            values[first * LF_QUAD + i] =
                lf_hold_narrow(from, quad_item(&codes[i / LF_QUAD], bits, i % LF_QUAD));
    }
}

/* Only stochastic rounding brings items of 8 bits or fewer here, and a table has their values. */
LF_DEVICE void decode(const lf_cast_plan *plan, const float *table, uint32_t round, float *values) {
#define CASE(type)                                                                                 \
    case type: decode_as(type, &plan->map, round, values); break
    quad codes[QUADS];
    switch (plan->job.from) {
        LF_WIDER_TYPES(CASE);
    default:
        read_byte_quads(&plan->map, LF_MAP_INPUT, round, QUADS, codes);
        LF_UNROLL
        for (uint32_t i = 0; i < ITEMS; i++)
            values[i] = table[quad_item(&codes[i / LF_QUAD], 8, i % LF_QUAD)];
    }
#undef CASE
}

typedef struct round_items {
    float *values;
    const quad *random;
    quad *codes;
} round_items;

/* Each code gets `bits` of its quad. */
LF_DEVICE void encode_as(lf_type to, uint32_t bits, lf_manner manner, lf_cast_job job,
                         round_items items) {
    LF_KEEP_BRANCH(manner);
    LF_UNROLL
    for (uint32_t i = 0; i < ITEMS; i++) {
        quad *codes = &items.codes[i / LF_QUAD];
        uint32_t random = manner == LF_AT_RANDOM ? items.random[i / LF_QUAD].words[i % LF_QUAD] : 0;
        lf_rule rule = lf_cast_rule(job, manner, random);
        if (lf_type_is_integer(to))
            set_quad_item(codes, bits, i % LF_QUAD, lf_encode_integer(to, items.values[i], rule));
        else if (to != LF_E4M3FN && to != LF_E5M2)
            set_quad_item(codes, bits, i % LF_QUAD, lf_convert_f32(to, items.values[i], rule));
        else if (i % 2 == 0)
            set_quad_item(codes, 16, i % LF_QUAD / 2,
                          lf_encode_pair(to, items.values[i], items.values[i + 1], rule, 0));
    }
}

/* Each direction may have an instruction of its own. */
LF_DEVICE void encode_halves(lf_manner manner, lf_cast_job job, round_items items) {
    if (!LF_NATIVE_DIRECTED_HALF || manner != LF_DIRECTED)
        encode_as(LF_F16, 16, manner, job, items);
    else if (job.rounding == LF_UP)
        encode_as(LF_F16, 16, manner, (lf_cast_job){.rounding = LF_UP, job.saturate}, items);
    else if (job.rounding == LF_DOWN)
        encode_as(LF_F16, 16, manner, (lf_cast_job){.rounding = LF_DOWN, job.saturate}, items);
    else
        encode_as(LF_F16, 16, manner, (lf_cast_job){.rounding = LF_TOWARD_ZERO, job.saturate},
                  items);
}

LF_DEVICE void encode_by(const lf_coder *coder, bool integer, lf_manner manner, round_items items) {
    LF_KEEP_BRANCH(integer);
    LF_UNROLL
    for (int i = 0; i < QUADS; i++)
        items.codes[i].words[0] =
            encode_bytes(coder, integer, manner, items.values + i * LF_QUAD, items.random[i].words);
}

LF_DEVICE void encode_to_bytes(lf_manner manner, lf_cast_job job, const lf_coder *coder,
                               round_items items) {
    if (lf_type_is_integer(job.to))
        encode_by(coder, true, manner, items);
    else
        encode_by(coder, false, manner, items);
    if (seem_finite(items.values, ITEMS))
        return;
    LF_KEEP_BRANCH(0);
    LF_UNROLL
    for (int i = 0; i < QUADS; i++)
        items.codes[i].words[0] =
            mend_bytes(coder, items.values + i * LF_QUAD, items.codes[i].words[0]);
}

/* lf_push_e8m0 with a third of its logic instructions. As a number without a sign, a negative value
 * lies past infinity, as a NaN does; and infinity's exponent is the code for NaN. */
LF_DEVICE void encode_powers(lf_manner manner, lf_cast_job job, round_items items) {
    LF_KEEP_BRANCH(manner);
    if (job.saturate) {
        LF_KEEP_BRANCH(0);
        LF_UNROLL
        for (int i = 0; i < ITEMS; i++) {
            float value = items.values[i];
            items.values[i] = value < 0 ? 0 : value > 0x1p127F ? 0x1p127F : value;
        }
    }
    uint32_t pushed[ITEMS];
    LF_UNROLL
    for (int i = 0; i < ITEMS; i++) {
        uint32_t random = manner == LF_AT_RANDOM ? items.random[i / LF_QUAD].words[i % LF_QUAD] : 0;
        uint32_t bits = lf_lesser(lf_f32_bits(items.values[i] + 0.0F), 0x7F800000U);
        float stretched = __builtin_fmaf(lf_f32_from_bits(bits), 2, -0x1p-126F);
        int32_t kept = LF_MAXIMUM(LF_MINIMUM((int32_t)bits, lf_f32_bits(stretched)), 0);
        pushed[i] =
            (uint32_t)kept * 2 + (lf_push(lf_cast_rule(job, manner, random), false, 1) >> 8);
    }
    LF_UNROLL
    for (int i = 0; i < QUADS; i++)
        items.codes[i].words[0] = top_bytes_of(pushed + i * LF_QUAD);
}

LF_DEVICE void encode(lf_manner manner, lf_cast_job job, const lf_coder *coder, round_items items) {
    if (LF_NATIVE_FP8 && manner == LF_TO_NEAREST && job.to == LF_E4M3FN)
        return encode_as(LF_E4M3FN, 8, manner, job, items);
    if (LF_NATIVE_FP8 && manner == LF_TO_NEAREST && job.to == LF_E5M2)
        return encode_as(LF_E5M2, 8, manner, job, items);
    if (lf_type_has_coder(job.to))
        return encode_to_bytes(manner, job, coder, items);
    switch (job.to) {
    case LF_E8M0: encode_powers(manner, job, items); break;
    case LF_BF16: encode_as(LF_BF16, 16, manner, job, items); break;
    case LF_F16: encode_halves(manner, job, items); break;
    case LF_I32:
    case LF_U32: encode_as(lf_integer_of(job.to, 32), 32, manner, job, items); break;
    default: encode_as(lf_integer_of(job.to, 16), 16, manner, job, items);
    }
}

LF_DEVICE void cast_floats(const lf_cast_plan *plan, const float *table, map_block block) {
    const lf_map_arguments *map = &plan->map;
    LF_ROLLED
    for (uint32_t round = 0; round < block.quads; round += QUADS * LF_BLOCK) {
        lf_cast_job job = lf_cast_job_afresh(&plan->job);
        float values[ITEMS];
        quad random[QUADS], codes[QUADS];
        round_items items = {values, random, codes};
        decode(plan, table, round, values);
        if (job.to == LF_F32) {
            encode_as(LF_F32, 32, LF_TO_NEAREST, job, items);
        } else if (job.to == LF_BOOL) {
            encode_as(LF_BOOL, 8, LF_TO_NEAREST, job, items);
        } else if (job.rounding == LF_NEAREST_EVEN) {
            encode(LF_TO_NEAREST, job, &plan->coder, items);
        } else if (job.rounding != LF_STOCHASTIC) {
            encode(LF_DIRECTED, job, &plan->coder, items);
        } else {
            read_random_quads(map, LF_CAST_RANDOM, block, round, QUADS, random);
            encode(LF_AT_RANDOM, job, &plan->coder, items);
        }
        if (lf_code_bits(job.to) == 32)
            write_quads(block, 32, round, QUADS, codes);
        else if (lf_code_bits(job.to) == 16)
            write_quads(block, 16, round, QUADS, codes);
        else
            write_byte_quads(map, block, round, QUADS, codes);
    }
}

LF_KERNEL(cast_narrow, LF_BLOCK, lf_cast_plan) {
    const lf_map_arguments *map = &arguments.map;
    lf_cast_job job = arguments.job;
    map_block block = map_begin(map, (map_inputs){1, .sizes = 1 + 2 + 4 + 8, .random = true});
    LF_SHARED(typeof(float[LF_BLOCK]), table);
    if (lf_code_bits(job.from) <= 8)
        (*table)[lf_thread_index()] = lf_to_f32(job.from, lf_thread_index());
    map_wait();

    if (!PAIRS_PAY || !arguments.by_pairs)
        cast_floats(&arguments, *table, block);
    else if (job.from == LF_BF16)
        cast_pairs(LF_BF16, &arguments, block);
    else
        cast_pairs(LF_F16, &arguments, block);
    map_end(map, block);
}
