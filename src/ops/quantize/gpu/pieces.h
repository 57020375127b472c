/* Blocks that run across memory, and any other layout.
 *
 * A thread takes a piece of one row, and neighbouring threads take neighbouring rows. So for the
 * columns of a matrix, a warp's accesses are neighbours at any alignment:
 *
 *     thread    0  1  2  3 ...
 *               |  |  |  |      a piece is some short blocks, or a part of a longer one;
 *               |  |  |  |      then the threads that hold its parts are a team
 *
 * A piece waits in shared memory, which only its thread touches, until its scale is known. */
#pragma once

#include "ops/quantize/gpu/values.h"

LF_DEVICE unit piece_of(const lf_quantize_job *job) {
    uint32_t thread = lf_thread_index();
    return numbered_unit(job, (int64_t)lf_block_index() * job->teams + (thread & (job->teams - 1)),
                         thread >> __builtin_ctz(job->teams));
}

/* Chunk i of this thread's piece. Those of a group are neighbours. */
LF_DEVICE chunk *own_chunk(lf_type type, int32_t i) {
    int32_t thread = (int32_t)lf_thread_index();
    return (chunk *)lf_shared_memory() + (staged_size(type) == 2
                                              ? i * LF_BLOCK + thread
                                              : (i & ~1) * LF_BLOCK + 2 * thread + i % 2);
}

LF_DEVICE void stage_piece(const lf_quantize_plan *plan, int64_t offset, int32_t items) {
    enum { AT_ONCE = 4 };
    lf_type type = plan->wide_type;
    int32_t each = chunk_items(type), size = (int32_t)lf_item_size(type);
    int64_t stride = plan->along.strides[LF_WIDE];
    const char *first = plan->wide + offset * size;
    LF_ROLLED
    for (int32_t i = 0; i * each < items; i += AT_ONCE, first += stride * (AT_ONCE * each * size)) {
        chunk chunks[AT_ONCE];
        if (stride == 1 && size <= 4 && items >= (i + AT_ONCE) * each && is_aligned(first, CHUNK)) {
            LF_UNROLL
            for (int j = 0; j < AT_ONCE; j++)
                chunks[j] = ((const chunk *)first)[j];
        } else {
            gather(type, AT_ONCE, first, stride, (range){0, items - i * each}, chunks);
        }
        LF_UNROLL
        for (int32_t j = 0; j < AT_ONCE; j++)
            *own_chunk(type, i + j) = chunks[j];
    }
}

LF_DEVICE uint32_t piece_peak(lf_type type, range within) {
    int32_t level = __builtin_ctz((uint32_t)chunk_items(type));
    tally found = {};
    LF_ROLLED
    for (int32_t i = within.from >> level; i << level < within.to; i++)
        tally_chunk(type, *own_chunk(type, i), &found);
    return tallied_peak(type, found, false);
}

/* A byte is written by the thread whose value it starts in, with the bits of the next row's value
 * if the next thread has that. All the warp's threads call this. */
LF_DEVICE void store_across(const lf_pieces_arguments *self, int64_t row, int64_t offset,
                            int32_t count, codes own) {
    const lf_quantize_job *job = &self->job;
    uint32_t bits = job->bits, lane = lf_thread_index() % LF_WARP;
    int64_t bit = offset * bits, step = job->plan.along.strides[LF_VALUES] * bits;
    codes next = bits < 8 ? next_codes(own) : own;
    if (self->side_by_side) {
        uint32_t before = (uint32_t)-bit & 7;
        own = bits < 8 ? joined(bits, before, own, next) : own;
        return store_bytes(job->plan.values + ((bit + 7) >> 3), step >> 3,
                           before < bits ? count : 0, 1, &own);
    }
    uint32_t last = lf_lesser(job->teams, LF_WARP) - 1, ones = (1U << bits) - 1;
    bool adjacent = job->sheet.strides[LF_VALUES] == 1;
    bool follows = adjacent && row > 0 && (lane & last) > 0;
    bool leads = adjacent && row + 1 < job->sheet.length && (lane & last) < last;
    uint64_t codes = own.words[0] | (uint64_t)own.words[1] << 32;
    uint64_t others = next.words[0] | (uint64_t)next.words[1] << 32;
    LF_ROLLED
    for (int32_t i = 0; i < LF_MINIMUM(count, LF_GROUP); i++, bit += step) {
        uint32_t code = (uint8_t)(codes >> 8 * i), before = (uint32_t)-bit & 7;
        uint32_t pair = code | (uint32_t)(others >> 8 * i) << bits;
        char *byte = job->plan.values + ((bit + 7) >> 3);
        if (before && !follows)
            lf_merge_byte(byte - 1, (uint8_t)(ones << (8 - before)),
                          (uint8_t)(code << (8 - before)));
        if (before < bits)
            lf_merge_byte(byte, (uint8_t)(leads ? 0xFF : ones >> before),
                          (uint8_t)(pair >> before));
    }
}

LF_DEVICE void quantize_own_group(const lf_pieces_arguments *self, const unit *piece, int32_t place,
                                  int32_t count, lf_scale scale) {
    const lf_quantize_plan *plan = &self->job.plan;
    const chunk *staged =
        own_chunk(plan->wide_type, staged_size(plan->wide_type) == 2 ? place / 8 : place / 4);
    range wanted = {0, count};
    float items[LF_GROUP], quotients[LF_GROUP];
    codes group;
    indices numbers =
        indices_at(plan, piece->at.of[LF_INDEX] + place * plan->along.strides[LF_INDEX]);
    unpack(plan->wide_type, staged, items);
    divide_all(plan, items, scale, quotients);
    if (!encode_quickly(&self->job, items, quotients, numbers, &group))
        group = encode_slowly(plan, plan->rounding, (spaced_items){staged, 1}, wanted,
                              (sharing){&scale}, numbers);
    int64_t stride = plan->along.strides[LF_VALUES],
            offset = piece->at.of[LF_VALUES] + place * stride;
    if (stride != 1)
        store_across(self, piece->row, offset, count, group);
    else if (count > 0)
        store_run(&self->job, offset, wanted, group);
}

LF_KERNEL(quantize_pieces, LF_BLOCK, lf_pieces_arguments) {
    LF_SHARED(typeof(uint32_t[LF_BLOCK]), peaks);
    const lf_quantize_job *job = &arguments.job;
    const lf_quantize_plan *plan = &job->plan;
    unit piece = piece_of(job);
    int32_t items = (int32_t)LF_MAXIMUM(piece.items, 0), each = (int32_t)arguments.block_items;
    int64_t row = piece.at.of[LF_SCALES], block = piece.block;
    lf_await_earlier_kernels();
    float tensor_scale = tensor_scale_of(plan);
    uint32_t code = !plan->finds_scales && items > 0 ? load_scale(plan, row, block) : 0;
    stage_piece(plan, piece.at.of[LF_WIDE], items);
    if (plan->finds_scales && plan->padded_columns)
        pad_scales(plan);
    /* Every thread makes every turn, since they exchange peaks and codes. */
    LF_ROLLED
    for (int32_t first = 0; first < job->unit_items; first += each, block++) {
        if (plan->finds_scales) {
            uint32_t peak =
                piece_peak(plan->wide_type, (range){first, LF_MINIMUM(first + each, items)});
            code = lf_scale_code(plan->scaling, team_peak(peak, job->teams, *peaks), tensor_scale);
            if (first < items && lf_thread_index() < job->teams)
                store_scale(plan, row, block, code);
        } else if (first > 0 && first < items) {
            code = load_scale(plan, row, block);
        }
        lf_scale scale = scale_for(plan, code, tensor_scale);
        LF_ROLLED
        for (int32_t place = first; place < first + each; place += LF_GROUP)
            quantize_own_group(&arguments, &piece, place, items - place, scale);
    }
}
