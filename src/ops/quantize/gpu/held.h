/* The usual quantisations, straight from global memory to registers, in the fewest instructions.
 *
 * A thread holds 32 items of one row: two blocks of 16, a block of 32, or a part of a longer one,
 * whose other parts a team has. Neighbouring threads take what is nearest in memory:
 *
 *     along    | thread 0 | thread 1 | thread 2 |        across    0  1  2  3
 *                                                                  |  |  |  |
 *
 * Values round to nearest, and every piece of them fills whole bytes, alone or with its
 * neighbours'. pieces.h has the general form of this kernel. */
#pragma once

#include "ops/quantize/gpu/values.h"

#include <lanefold/kernel/extrema.h>

enum { HELD_GROUPS = LF_HELD / LF_GROUP, HALF = LF_HELD / 2 };

typedef struct held_piece {
    lf_offsets at;
    uint32_t block;
    int32_t items; /* a thread with none lies where another does */
} held_piece;

LF_DEVICE held_piece held_piece_of(const lf_held_arguments *self) {
    const lf_quantize_job *job = &self->job;
    uint32_t thread = lf_thread_index(), column = (thread >> self->team_level) * LF_HELD;
    uint32_t wanted = lf_block_index() * job->teams + (thread & (job->teams - 1));
    uint32_t number = lf_lesser(wanted, (uint32_t)job->total - 1);
    uint32_t rest = lf_divide(number, &self->lengths[0]),
             sheet = lf_divide(rest, &self->lengths[1]);
    uint32_t places[] = {number - rest * self->lengths[0].value,
                         rest - sheet * self->lengths[1].value, sheet};
    uint32_t unit = self->along ? places[0] : places[1];
    uint32_t end =
        unit + 1 == job->units.divisor.value ? self->last_items : (uint32_t)job->unit_items;
    held_piece piece = {.block = lf_divide(unit, &job->parts.divisor) * (uint32_t)job->unit_blocks,
                        .items = wanted == number ? (int32_t)(end - column) : 0};
    advance(&piece.at, &job->plan.along, piece.items > 0 ? column : 0);
    piece.at.of[LF_SCALES] = 0;
    LF_UNROLL
    for (int i = 0; i < 3; i++)
        advance(&piece.at, &self->steps[i], places[i]);
    return piece;
}

/* A short piece's last item stands in for those that it lacks. */
LF_DEVICE void hold_as(lf_type type, const lf_held_arguments *self, const held_piece *piece,
                       float *items) {
    int32_t size = (int32_t)lf_item_size(type), last = LF_MAXIMUM(piece->items - 1, 0);
    uint32_t step = (uint32_t)(self->job.plan.along.strides[LF_WIDE] * size);
    const char *first = self->job.plan.wide + piece->at.of[LF_WIDE] * size;
    if (self->along) {
        chunk chunks[LF_HELD / 4];
        LF_UNROLL
        for (int32_t i = 0; i < LF_HELD * size / CHUNK; i++)
            chunks[i] = ((const chunk *)first)[i];
        LF_UNROLL
        for (int32_t i = 0; i < HELD_GROUPS; i++)
            unpack_chunks(type, chunks + i * size / 2, items + i * LF_GROUP);
        return;
    }
    LF_KEEP_BRANCH(type);
    LF_UNROLL
    for (int32_t i = 0; i < LF_HELD; i++)
        items[i] = lf_decode(
            type,
            (uint32_t)lf_load_bits(first + (uint64_t)lf_lesser((uint32_t)i, (uint32_t)last) * step,
                                   (uint32_t)size));
}

/* The greatest magnitude of a half, which may be infinite or NaN. */
LF_DEVICE uint32_t greatest_of(const float *items) {
    float greatest = lf_f32_magnitude(items[0]);
    LF_UNROLL
    for (int i = 1; i < HALF; i++)
        greatest = lf_larger_f32(greatest, lf_f32_magnitude(items[i]));
    return lf_f32_bits(greatest);
}

LF_DEVICE spaced_items items_from(const lf_quantize_plan *plan, const held_piece *piece,
                                  int32_t place) {
    int64_t stride = plan->along.strides[LF_WIDE];
    return (spaced_items){plan->wide + (piece->at.of[LF_WIDE] + place * stride) *
                                           lf_item_size(plan->wide_type),
                          stride};
}

/* An infinity hides the peak, and then the items are read again. */
LF_DEVICE void find_peaks_again(const lf_quantize_plan *plan, const held_piece *piece,
                                uint32_t *peaks) {
    peaks[0] = peaks[1] = 0;
    LF_ROLLED
    for (int32_t i = 0; i < LF_MINIMUM(piece->items, LF_HELD); i++) {
        uint32_t peak = lf_peak_of(spaced_item(plan->wide_type, items_from(plan, piece, 0), i));
        peaks[0] = lf_greater(peaks[0], i < HALF ? peak : 0);
        peaks[1] = lf_greater(peaks[1], i < HALF ? 0 : peak);
    }
}

/* Gives each half its scale, from its peak or from its given code. */
LF_DEVICE void scale_halves(const lf_held_arguments *self, const held_piece *piece, uint32_t *words,
                            float tensor_scale, lf_scale *scales) {
    LF_SHARED(typeof(uint32_t[LF_BLOCK]), peaks);
    const lf_quantize_plan *plan = &self->job.plan;
    bool paired = self->job.unit_blocks == 2;
    if (plan->finds_scales && !paired)
        words[0] = team_peak(lf_greater(words[0], words[1]), self->job.teams, *peaks);
    LF_UNROLL
    for (int half = 0; half < 2; half++) {
        scales[half] = scales[0];
        if (half > 0 && !paired)
            break;
        uint32_t code = words[half];
        if (plan->finds_scales) {
            code = lf_scale_code(plan->scaling, code, tensor_scale);
            if (piece->items > half * HALF && lf_thread_index() < self->job.teams)
                store_scale(plan, piece->at.of[LF_SCALES], piece->block + (uint32_t)half, code);
        }
        scales[half] = scale_for(plan, code, tensor_scale);
    }
}

/* Reads the items again, and encodes them by the definition. */
LF_DEVICE void encode_again(const lf_quantize_plan *plan, const held_piece *piece,
                            const lf_scale *scales, codes *groups) {
    LF_ROLLED
    for (int32_t place = 0; place < LF_HELD; place += LF_GROUP) {
        lf_scale scale = {place < HALF ? scales[0].value : scales[1].value};
        LF_UNROLL
        for (int i = 1; i < HELD_GROUPS; i++)
            groups[i - 1] = groups[i];
        groups[HELD_GROUPS - 1] =
            encode_slowly(plan, LF_NEAREST_EVEN, items_from(plan, piece, place),
                          (range){0, piece->items - place}, (sharing){&scale}, (indices){});
    }
}

LF_DEVICE void store_held_along(char *first, uint32_t bits, const codes *groups) {
    uint32_t words[2 * HELD_GROUPS];
    LF_UNROLL
    for (int i = 0; i < 2 * HELD_GROUPS; i++)
        words[i] = groups[i / 2].words[i % 2];
    if (bits == 8) {
        ((chunk *)first)[0] = (chunk){words[0], words[1], words[2], words[3]};
        ((chunk *)first)[1] = (chunk){words[4], words[5], words[6], words[7]};
    } else if (bits == 4) {
        LF_KEEP_BRANCH(4);
        *(chunk *)first =
            (chunk){nibbles(groups[0]), nibbles(groups[1]), nibbles(groups[2]), nibbles(groups[3])};
    } else {
        LF_KEEP_BRANCH(6);
        LF_UNROLL
        for (int i = 0; i < HELD_GROUPS - 1; i++)
            ((uint64_t *)first)[i] = squeezed(6, groups[i]) >> 16 * i | squeezed(6, groups[i + 1])
                                                                            << (48 - 16 * i);
    }
}

/* Two threads have the two codes of each byte of 4-bit values, and store half the bytes each. */
LF_DEVICE void store_held_across(const lf_quantize_job *job, int64_t bit, int32_t count,
                                 codes *groups) {
    uint32_t step = (uint32_t)(job->plan.along.strides[LF_VALUES] * job->bits >> 3);
    if (job->bits == 4) {
        uint32_t odd = lf_thread_index() & 1;
        LF_UNROLL
        for (int i = 0; i < HELD_GROUPS; i++) {
            uint32_t *early = &groups[i / 2].words[i % 2], late = groups[2 + i / 2].words[i % 2];
            uint32_t other = lf_shuffle_xor_word(odd ? *early : late, 1, LF_WARP);
            *early = odd ? other + late * 16 : *early + other * 16;
        }
        store_bytes(job->plan.values + (bit >> 3) + (odd ? (int64_t)HALF * step : 0), step,
                    odd ? count - HALF : count, HELD_GROUPS / 2, groups);
        return;
    }
    uint32_t before = (uint32_t)-bit & 7;
    if (job->bits == 6) {
        LF_UNROLL
        for (int i = 0; i < HELD_GROUPS; i++)
            groups[i] = joined(6, before, groups[i], next_codes(groups[i]));
    }
    store_bytes(job->plan.values + ((bit + 7) >> 3), step, before < job->bits ? count : 0,
                HELD_GROUPS, groups);
}

LF_KERNEL(quantize_held, LF_BLOCK, lf_held_arguments) {
    const lf_quantize_job *job = &arguments.job;
    const lf_quantize_plan *plan = &job->plan;
    held_piece piece = held_piece_of(&arguments);
    uint32_t words[2] = {};
    float items[LF_HELD];
    lf_await_earlier_kernels();
    float tensor_scale = tensor_scale_of(plan);
    if (!plan->finds_scales)
        words[0] = load_scale(plan, piece.at.of[LF_SCALES], piece.block);
    if (!plan->finds_scales && job->unit_blocks == 2 && piece.items > HALF)
        words[1] = load_scale(plan, piece.at.of[LF_SCALES], piece.block + 1);
    if (plan->wide_type == LF_BF16)
        hold_as(LF_BF16, &arguments, &piece, items);
    else if (plan->wide_type == LF_F16)
        hold_as(LF_F16, &arguments, &piece, items);
    else
        hold_as(LF_F32, &arguments, &piece, items);

    uint32_t greatest[] = {greatest_of(items), greatest_of(items + HALF)};
    if (plan->finds_scales) {
        words[0] = greatest[0], words[1] = greatest[1];
        if (greatest[0] == LF_INFINITY_BITS || greatest[1] == LF_INFINITY_BITS)
            find_peaks_again(plan, &piece, words);
    }
    lf_scale scales[2] = {};
    scale_halves(&arguments, &piece, words, tensor_scale, scales);

    codes groups[HELD_GROUPS] = {};
    float bound = lf_f32_from_bits(greatest[0]) * scales[0].reciprocal +
                  lf_f32_from_bits(greatest[1]) * scales[1].reciprocal;
    if (bound < 0x1p127F) {
        LF_UNROLL
        for (int i = 0; i < HELD_GROUPS; i++) {
            float quotients[LF_GROUP];
            divide_all(plan, items + i * LF_GROUP, scales[i / 2], quotients);
            groups[i] = encode_nearest(job, quotients);
        }
    } else {
        encode_again(plan, &piece, scales, groups);
    }

    int64_t bit = piece.at.of[LF_VALUES] * job->bits;
    if (plan->along.strides[LF_VALUES] != 1)
        store_held_across(job, bit, piece.items, groups);
    else if (piece.items > 0)
        store_held_along(plan->values + (bit >> 3), job->bits, groups);
    if (arguments.pads)
        pad_scales(plan);
}
