/* Moving the items that a tile has listed. Neighbouring threads take neighbouring entries of the
 * list, from a point that gives each warp whole cache lines of the output. */
#pragma once

#include "ops/select/gpu/list.h"

enum { WRITES_AT_ONCE = 4 };

/* Items narrower than a word go out a word at a time. */
LF_DEVICE uint64_t gather_unit(uint32_t size, const uint8_t *items, const uint16_t *list) {
    uint64_t unit = 0;
    LF_UNROLL
    for (uint32_t i = 0; i * size < 4; i++)
        unit |= lf_load_bits(items + list[i] * size, size) << i * size * 8;
    return unit;
}

/* For a dense output. */
LF_DEVICE void move_staged(uint32_t size, const lf_outlet *to, uint32_t stage, stretch part) {
    uint32_t count = room_for(part, to), unit = LF_MAXIMUM(size, 4), each = unit / size;
    uint32_t thread = fresh_thread_index();
    if (count == 0)
        return;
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
        const uint16_t *entry = list + at;
        uint8_t *to_write = output + at * size;
        uint64_t held[WRITES_AT_ONCE] = {};
        LF_UNROLL
        for (uint32_t i = 0; i < WRITES_AT_ONCE; i++)
            if (i * step < end - at)
                held[i] = gather_unit(size, items, entry + i * step);
        LF_UNROLL
        for (uint32_t i = 0; i < WRITES_AT_ONCE; i++)
            if (i * step < end - at)
                lf_store_bits(to_write + i * step * size, unit, held[i]);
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
