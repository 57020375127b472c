/* Writing a tile's outputs. Neighbouring threads take neighbouring entries of the list, from a
 * point that gives each warp whole cache lines of the output. */
#pragma once

#include "ops/select/gpu/list.h"

enum { WRITES_AT_ONCE = 4 };

/* A part's items in the tile. */
typedef struct stretch {
    uint32_t start, size; /* in the list */
    int64_t rank;         /* of the first */
} stretch;

LF_DEVICE uint32_t room_for(stretch part, const lf_outlet *to) {
    return (uint32_t)LF_MINIMUM(LF_MAXIMUM(to->capacity - part.rank, 0), part.size);
}

/* For a dense output. Items narrower than a word go out a word at a time. */
LF_DEVICE void move_staged(uint32_t size, const lf_outlet *to, uint32_t stage, stretch part) {
    uint32_t count = room_for(part, to), unit = LF_MAXIMUM(size, 4), each = unit / size;
    uint32_t thread = fresh_thread_index();
    uint8_t *output = to->data + part.rank * size;
    const uint8_t *items = shared_at(stage);
    const uint16_t *list = list_at(part.start);

    /* The ragged ends. */
    uint32_t head = LF_MINIMUM((uint32_t)(-(uintptr_t)output % LF_CACHE_LINE) / size, count);
    uint32_t end = count - (count - head) % each;
    uint32_t odd = thread < head ? thread : thread - head + end;
    if (odd < count)
        lf_store_bits(output + odd * size, size, lf_load_bits(items + list[odd] * size, size));

    uint32_t step = LF_BLOCK * each, at = head + thread * each;
    LF_ROLLED
    for (; at < end; at += WRITES_AT_ONCE * step) {
        uint64_t held[WRITES_AT_ONCE] = {};
        LF_UNROLL
        for (uint32_t i = 0; i < WRITES_AT_ONCE * each; i++)
            if (at + i / each * step < end)
                held[i / each] |=
                    lf_load_bits(items + (list + at)[i / each * step + i % each] * size, size)
                    << i % each * size * 8;
        LF_UNROLL
        for (uint32_t i = 0; i < WRITES_AT_ONCE; i++)
            if (at + i * step < end)
                lf_store_bits(output + at * size + i * step * size, unit, held[i]);
    }
}

/* For any items and output. The blocks of all the tile's slices take its units in turn. */
LF_DEVICE void move_units(uint32_t unit, const lf_outlet *to, const lf_source *from,
                          const lf_route *route, const tile *self, stretch part) {
    uint32_t count = room_for(part, to), number = self->slice * LF_BLOCK + fresh_thread_index();
    uint32_t item = lf_divide(number, &route->units), at_once = unit == 16 ? 2 : WRITES_AT_ONCE;
    int64_t within = (int64_t)(number - item * route->units.value) * unit;
    const uint8_t *input = from->data + self->first * from->stride;
    LF_ROLLED
    while (item < count) {
        chunk held[WRITES_AT_ONCE] = {};
        uint8_t *targets[WRITES_AT_ONCE] = {};
        LF_UNROLL
        for (uint32_t i = 0; i < at_once; i++) {
            if (item < count) {
                const uint8_t *source = input + *list_at(part.start + item) * from->stride + within;
                if (unit == 16) {
                    held[i] = *(const chunk *)source;
                } else {
                    uint64_t bits = lf_load_bits(source, unit);
                    held[i] = (chunk){(uint32_t)bits, (uint32_t)(bits >> 32)};
                }
                targets[i] = to->data + (part.rank + item) * to->stride + within;
            }
            within += route->step_bytes;
            item += route->step_items + (within >= to->size);
            within -= within >= to->size ? to->size : 0;
        }
        LF_UNROLL
        for (uint32_t i = 0; i < at_once; i++)
            if (targets[i] && unit == 16)
                *(chunk *)targets[i] = held[i];
            else if (targets[i])
                lf_store_bits(targets[i], unit, (uint64_t)held[i][1] << 32 | held[i][0]);
    }
}

LF_DEVICE void move_items(const lf_compact_arguments *arguments, uint32_t number, const tile *self,
                          stretch part) {
    const lf_move *move = &arguments->plan.moves[number];
    const lf_route *route = &arguments->routes[number];
    const lf_source *from = &arguments->plan.sources[move->from];
    if (!route->stage && route->unit == 16)
        move_units(16, &move->to, from, route, self, part);
    else if (!route->stage)
        WITH_SIZE(route->unit, move_units, &move->to, from, route, self, part);
    else if (self->slice == 0)
        WITH_SIZE(route->unit, move_staged, &move->to, route->stage, part);
}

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

LF_DEVICE void write_places(const lf_places *places, const tile *self, stretch part) {
    if (places->rank <= 1) {
        if (places->to.size == 8)
            write_numbers(8, &places->to, self->first, false, part);
        else
            write_numbers(4, &places->to, self->first, false, part);
        return;
    }
    LF_ROLLED
    for (uint32_t at = lf_thread_index(); at < room_for(part, &places->to); at += LF_BLOCK)
        lf_put_coordinates(places, part.rank + at, self->first + *list_at(at));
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
