/* Moves a tile between global and shared memory. Device code.
 *
 * The keys come in as their numbers. Sorting leaves these where they are, and gives each slot its
 * *source*: the slot whose item belongs there. The sorted keys are made from the numbers, if those
 * have lost nothing. Everything else passes through the stage in the numbers' place, a unit of each
 * item at a time, so that global memory is always read and written in order. */
#pragma once

#include "ops/sort/gpu/rows/wide.h"

enum { WIDE_KEYS = sizeof(number) == sizeof(uint64_t) };

typedef struct number_range {
    number low, high;
} number_range;

LF_DEVICE number number_of(const lf_sort_job *job, const char *key) {
    uint32_t size = WIDE_KEYS ? 8 : job->key_size;
    LF_ASSUME(WIDE_KEYS || size < 8);
    return (number)lf_sort_number(&job->order, read_sized(key, size), size);
}

/* Turns keys into numbers, and returns whether they are right. It is quicker than lf_sort_number by
 * failing on the floats whose numbers lose something: NaNs and -0. `floating` is constant. */
LF_DEVICE bool number_batch(const lf_sort_order *order, batch *keys, bool floating) {
    number sign = (number)order->sign, greatest = 0, least = 1;
    LF_UNROLL
    for (uint32_t i = 0; i < LF_BATCH; i++) {
        number key = (number)item_of(keys, i);
        greatest = LF_MAXIMUM(greatest, key & order->magnitude);
        least = LF_MINIMUM(least, key - sign);
        key = !floating    ? key >> order->shift & (number)order->mask
              : key < sign ? key + sign
                           : sign + sign - key;
        set_item(keys, i, key ^ (number)order->flip);
    }
    return !floating || (greatest <= (number)order->largest && least > 0);
}

/* The reverse, for numbers that have lost nothing. */
LF_DEVICE void key_batch(const lf_sort_order *order, batch *numbers, bool floating) {
    number sign = (number)order->sign;
    LF_UNROLL
    for (uint32_t i = 0; i < LF_BATCH; i++) {
        number key = (number)(item_of(numbers, i) ^ order->flip);
        set_item(numbers, i, !floating ? key : key < sign ? sign + sign - key : key - sign);
    }
}

/* `wide` is constant. */
LF_DEVICE void stage_batch(const work *self, const cursor *at, const batch *items, bool wide) {
    void *stage = staged_numbers(self);
    uint32_t places[LF_BATCH];
    find_places(self, at, items, places);
    LF_UNROLL
    for (uint32_t i = 0; i < LF_BATCH; i++) {
        if (wide)
            ((uint64_t *)stage)[places[i]] = item_of(items, i);
        else
            ((uint32_t *)stage)[places[i]] = items->low[i];
    }
}

/* Gives the range of this thread's numbers, or a wider one, if `measures`. */
LF_DEVICE number_range stage_keys(const work *self, bool measures) {
    const lf_sort_job *job = self->job;

    cursor at = cursor_at(self, LF_KEYS, 0, true);
    number_range range = {~(number)0, 0};
    bool unusual = job->partial || job->order.nan_for_minus_zero; /* of a float */
    LF_ROLLED
    for (uint32_t stripe = 0; stripe * LF_BLOCK < at.items; stripe += LF_BATCH) {
        batch keys = {stripe};
        access_batch(self, &at, &keys, false, WIDE_KEYS, job->key_size);
        if (!job->order.floating) {
            number_batch(&job->order, &keys, false);
        } else if (unusual || lf_warp_any(!number_batch(&job->order, &keys, true), LF_WARP)) {
            self->tile->lossy = true;
            range = (number_range){0, (number)job->order.mask};
            LF_ROLLED
            for (uint32_t i = stripe; i < stripe + LF_BATCH; i++) {
                spot own = spot_of(self, &at, i);
                staged_numbers(self)[place_of(self, own.slot)] = number_of(job, own.address);
            }
            continue;
        }
        stage_batch(self, &at, &keys, WIDE_KEYS);
        if (!measures)
            continue;
        LF_UNROLL
        for (uint32_t i = 0; i < LF_BATCH; i++)
            range = (number_range){LF_MINIMUM(range.low, item_of(&keys, i)),
                                   LF_MAXIMUM(range.high, item_of(&keys, i))};
    }
    return range;
}

/* `wide` is constant. `direct` says that the stage itself is in order. */
LF_DEVICE void gather_batch(const work *self, const cursor *at, batch *items, bool wide,
                            bool direct) {
    const void *stage = staged_numbers(self);
    uint32_t places[LF_BATCH];
    find_places(self, at, items, places);
    if (!direct) {
        LF_KEEP_BRANCH(1);
        LF_UNROLL
        for (uint32_t i = 0; i < LF_BATCH; i++)
            places[i] = place_of(self, staged_sources(self)[places[i]]);
    }
    LF_UNROLL
    for (uint32_t i = 0; i < LF_BATCH; i++)
        set_item(items, i,
                 wide ? ((const uint64_t *)stage)[places[i]]
                      : ((const uint32_t *)stage)[places[i]]);
}

LF_DEVICE void deliver_keys(const work *self, bool direct) {
    const lf_sort_job *job = self->job;
    cursor at = cursor_at(self, LF_SORTED_KEYS, 0, false);
    LF_ROLLED
    for (uint32_t stripe = 0; stripe * LF_BLOCK < at.items; stripe += LF_BATCH) {
        batch keys = {stripe};
        gather_batch(self, &at, &keys, WIDE_KEYS, direct);
        if (job->order.floating)
            key_batch(&job->order, &keys, true);
        else
            key_batch(&job->order, &keys, false);
        access_batch(self, &at, &keys, true, WIDE_KEYS, job->key_size);
    }
}

LF_DEVICE void deliver_indices(const work *self) {
    cursor at = cursor_at(self, LF_SORTED_VALUES, 0, false);
    uint64_t first = (uint64_t)self->tile->first;
    uint32_t in_line = (1U << self->tile->level) - 1;
    LF_ROLLED
    for (uint32_t stripe = 0; stripe * LF_BLOCK < at.items; stripe += LF_BATCH) {
        batch indices = {stripe};
        LF_UNROLL
        for (uint32_t i = 0; i < LF_BATCH; i++) {
            spot own = spot_of(self, &at, stripe + i);
            uint32_t source = staged_sources(self)[place_of(self, own.slot)];
            set_item(
                &indices, i,
                first + (self->kind == SEGMENTS ? own.item + source - own.slot : source & in_line));
        }
        if (self->job->value_size == sizeof(uint64_t))
            access_batch(self, &at, &indices, true, true, sizeof(uint64_t));
        else
            access_batch(self, &at, &indices, true, false, sizeof(uint32_t));
    }
}

/* Moves `size` bytes of each item of the operand `input`, from `byte` on, to its output. */
LF_DEVICE void carry(const work *self, uint32_t input, int64_t byte, uint32_t size, bool wide) {
    cursor at = cursor_at(self, input, byte, true);
    lf_block_barrier();
    LF_ROLLED
    for (uint32_t stripe = 0; stripe * LF_BLOCK < at.items; stripe += LF_BATCH) {
        batch items = {stripe};
        access_batch(self, &at, &items, false, wide, size);
        stage_batch(self, &at, &items, wide);
    }
    lf_block_barrier();
    at = cursor_at(self, input + 1, byte, false);
    LF_ROLLED
    for (uint32_t stripe = 0; stripe * LF_BLOCK < at.items; stripe += LF_BATCH) {
        batch items = {stripe};
        gather_batch(self, &at, &items, wide, false);
        access_batch(self, &at, &items, true, wide, size);
    }
}

/* Writes all the tile's outputs. With `direct` there are only keys, and their numbers are sorted.
 */
LF_DEVICE void deliver(const work *self, bool direct) {
    static_assert(LF_SORTED_KEYS == LF_KEYS + 1 && LF_SORTED_VALUES == LF_VALUES + 1);
    const lf_sort_job *job = self->job;
    bool wants_keys = self->tile->data[LF_SORTED_KEYS], lossy = self->tile->lossy;
    bool counts = self->kind != MERGER && job->payload == LF_PAYLOAD_INDICES;
    if (wants_keys && !lossy)
        deliver_keys(self, direct);
    if (counts)
        deliver_indices(self);
    bool copies = !counts && can_copy_values(self);
    if (copies)
        copy_values(self);
    /* The keys, if they must be carried, come before the values' first byte. */
    int64_t end = counts || copies ? 0 : job->value_size;
    LF_ROLLED
    for (int64_t byte = wants_keys && lossy ? -(int64_t)job->value_unit : 0; byte < end;
         byte += job->value_unit) {
        uint32_t input = byte < 0 ? LF_KEYS : LF_VALUES;
        uint32_t size = byte < 0 ? job->key_size : job->value_unit;
        if (size == sizeof(uint64_t))
            carry(self, input, LF_MAXIMUM(byte, 0), size, true);
        else
            carry(self, input, LF_MAXIMUM(byte, 0), size, false);
    }
}
