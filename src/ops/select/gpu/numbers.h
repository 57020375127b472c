/* Writing the numbers that a tile's list gives: indices, coordinates, lengths and the inverse. */
#pragma once

#include "ops/select/gpu/list.h"

/* Writes for each entry `base` and its place, less the place before it if `differences`. */
LF_DEVICE void write_numbers(uint32_t size, const lf_outlet *to, int64_t base, bool differences,
                             stretch part) {
    uint32_t count = room_for(part, to), skipped = (uint32_t)part.rank % LF_WARP;
    uint32_t at = lf_thread_index() - skipped + (lf_thread_index() < skipped ? LF_BLOCK : 0);
    int64_t offset = (part.rank + at) * to->stride;
    LF_ROLLED
    for (; at < count; at += 2 * LF_BLOCK) {
        const uint16_t *entry = list_at(part.start + at);
        LF_UNROLL
        for (uint32_t i = 0; i < 2; i++, offset += LF_BLOCK * to->stride, entry += LF_BLOCK)
            if (at + i * LF_BLOCK < count)
                lf_store_bits(to->data + offset, size,
                              (uint64_t)(differences ? entry[0] - entry[-1] : base + entry[0]));
    }
}

/* For indices under 2^31. A thread keeps to one axis, so neighbours fill a row together. */
LF_DEVICE void write_coordinates(const lf_places *places, const tile *self, stretch part) {
    uint32_t rank = (uint32_t)places->rank, step = LF_BLOCK / rank, inner = 1, length = 1;
    uint32_t at = lf_thread_index() / rank, own = lf_thread_index() % rank;
    LF_ROLLED
    for (uint32_t axis = 0; axis < rank; axis++) {
        inner *= axis > own ? (uint32_t)places->shape[axis] : 1;
        length = axis == own ? (uint32_t)places->shape[axis] : length;
    }
    lf_divisor by_inner = lf_divisor_for(inner), by_length = lf_divisor_for(length);
    uint32_t count = at < step ? room_for(part, &places->to) : 0;
    int64_t offset = (part.rank + at) * places->to.stride + own * places->axis_step;
    LF_ROLLED
    for (; at < count; at += step, offset += step * places->to.stride) {
        uint32_t outer = lf_divide((uint32_t)self->first + *list_at(at), &by_inner);
        uint32_t coordinate = outer - lf_divide(outer, &by_length) * length;
        if (places->to.size == 8)
            *(uint64_t *)(places->to.data + offset) = coordinate;
        else
            *(uint32_t *)(places->to.data + offset) = coordinate;
    }
}

LF_DEVICE void write_places(const lf_compaction *plan, const tile *self, stretch part) {
    const lf_places *places = &plan->places;
    bool flat = PLAIN || places->rank <= 1;
    if (flat && places->to.size == 8) {
        write_numbers(8, &places->to, self->first, false, part);
    } else if (flat) {
        write_numbers(4, &places->to, self->first, false, part);
    } else if (plan->length <= INT32_MAX) {
        write_coordinates(places, self, part);
    } else {
        LF_ROLLED
        for (uint32_t at = lf_thread_index(); at < room_for(part, &places->to); at += LF_BLOCK)
            lf_put_coordinates(places, part.rank + at, self->first + *list_at(at));
    }
}

/* A run's length is written where the next one starts. */
LF_DEVICE void write_lengths(const lf_outlet *to, const tile *self, stretch heads) {
    if (lf_thread_index() == 0 && heads.rank > 0)
        lf_outlet_put(to, heads.rank - 1, self->first + *list_at(0) - notes()->last_head);
    stretch later = {1, heads.size - 1, heads.rank};
    if (to->size == 8)
        write_numbers(8, to, 0, true, later);
    else
        write_numbers(4, to, 0, true, later);
}

/* `earlier` is the number of the tile's heads before the thread's word. */
LF_DEVICE void write_inverse(const lf_compact_arguments *arguments, const tile *self,
                             uint32_t heads, uint32_t earlier, int64_t rank) {
    uint32_t size = (uint32_t)arguments->plan.sources[LF_FROM_VALUES].size;
    const uint8_t *indices = shared_at(arguments->source_stages[LF_FROM_VALUES]);
    uint32_t item = warp_index() * LF_WARP_ITEMS + warp_lane();
    LF_ROLLED
    for (uint32_t i = 0; i < LF_WARP && item - warp_lane() < self->length; i++) {
        uint32_t so_far = lf_shuffle_word(heads, i, LF_WARP) << (LF_WARP - 1 - warp_lane());
        uint32_t runs = lf_shuffle_word(earlier, i, LF_WARP) + LF_COUNT_ONES(so_far);
        if (item < self->length)
            lf_outlet_put(&arguments->plan.inverse,
                          (int64_t)lf_load_bits(indices + item * size, size), rank + runs - 1);
        item += LF_WORD_ITEMS;
    }
}
