/* A pass that *mends* is the last of a round that left out the low digits. Few keys share all their
 * high ones, and each finds its place in such a run by comparing itself with the rest of it:
 *
 *     high digits   3  5  5  5  8  9  9
 *     low digits    7  6  2  4  0  1  1
 *     moves by      0 +2 -1 -1  0  0  0
 *
 * Before the pass, a run lies within a *bunch*: the keys that the earlier passes did not tell
 * apart. So tiles overlap by some slack, and each is trimmed to whole bunches. A bunch that is too
 * long calls for the second round, and so does such a run unless it is in order already. */
#pragma once

#include "ops/sort/gpu/radix/step.h"

/* The bits that the earlier passes sorted by. */
LF_DEVICE field lower_field(const step *now) {
    word lower = ((word)1 << now->rule.shift) - 1;
    return (field){now->sorted.mask & lower, now->sorted.flip & lower};
}

LF_DEVICE word lower_digits_at(const lf_radix_arguments *job, int64_t index) {
    const step *now = &state()->step;
    word key = ((const stored_key *)lf_global(now->keys_from))[index];
    return field_of(lower_field(now), rising(&job->order, key, now->floats_from));
}

/* Half of the block counts the keys that go on with the bunch before the tile, and half those that
 * go on with the bunch before the next. Ends with a barrier. */
LF_DEVICE void trim_tile(const lf_radix_arguments *job) {
    enum { HALF = THREADS / 2 };
    block_state *own = state();
    uint32_t side = this_thread() / HALF, slack = own->schedule.slack;
    uint32_t stride = job->each * THREADS - slack;
    int64_t edge = own->tile.first + side * stride;
    if (edge > 0 && edge + slack < own->schedule.count) {
        word bunch = lower_digits_at(job, edge - 1);
        uint32_t count = 0;
        for (uint32_t at = this_thread() % HALF; at < slack; at += HALF)
            count += lower_digits_at(job, edge + at) == bunch;
        if (count)
            lf_shared_add(&own->overhangs[side], count);
    }
    lf_block_barrier();
    if (this_thread() == 0) {
        bool last = own->tile.first + own->tile.valid == own->schedule.count;
        own->tile.valid = (last ? own->tile.valid : stride + own->overhangs[1]) - own->overhangs[0];
        own->tile.first += own->overhangs[0];
        own->disordered |= own->overhangs[0] == slack;
        own->overhangs[0] = own->overhangs[1] = 0;
    }
    lf_block_barrier();
}

/* For the key at a place in the stage. `floating` is a constant. */
LF_DEVICE int32_t distance_to_move(const lf_radix_arguments *job, int32_t place, int32_t valid,
                                   word high_digits, bool floating) {
    const stored_key *own = key_stage() + place;
    field bits = whole_field(&job->order);
    word number = field_of(bits, rising(&job->order, *own, floating));
    bool leftward = true, rightward = true;
    int32_t move = 0, length = 1;
    bool falls = false;
    LF_ROLLED
    for (int32_t reach = 1; (leftward | rightward) && length <= LF_RADIX_REACH; reach++) {
        word left = field_of(bits, rising(&job->order, own[-reach], floating));
        word right = field_of(bits, rising(&job->order, own[reach], floating));
        leftward &= (reach <= place) & !((left ^ number) & high_digits);
        rightward &= (place + reach < valid) & !((right ^ number) & high_digits);
        falls |= leftward & (left > number);
        move += (rightward & (right < number)) - (leftward & (left > number));
        length += leftward + rightward;
    }
    if (length <= LF_RADIX_REACH)
        return move;
    if (falls)
        state()->disordered = true;
    return 0;
}

/* Adds to the offsets of a group of keys, whose places are `stride` apart. Most keys have no run,
 * so one loop serves all that do. */
LF_DEVICE void mend_group(const lf_radix_arguments *job, int32_t first, int32_t stride,
                          int32_t valid, const word *risen, int64_t *offsets, bool floating) {
    word high_digits = state()->step.sorted.mask;
    uint32_t waiting = 0, moves = 0;
    LF_UNROLL
    for (int32_t i = 0; i < GROUP; i++) {
        const stored_key *own = key_stage() + first + i * stride;
        word left = rising(&job->order, own[-1], floating) ^ risen[i];
        word right = rising(&job->order, own[1], floating) ^ risen[i];
        bool shares = !(left & high_digits) | !(right & high_digits);
        waiting |= (uint32_t)(shares & ((uint32_t)(first + i * stride) < (uint32_t)valid)) << i;
    }
    LF_ROLLED
    for (; waiting; waiting &= waiting - 1) {
        int32_t i = __builtin_ctz(waiting);
        int32_t move = distance_to_move(job, first + i * stride, valid, high_digits, floating);
        moves |= (uint32_t)(uint8_t)move << 8 * i;
    }
    LF_UNROLL
    for (int32_t i = 0; i < GROUP; i++)
        offsets[i] += (int8_t)(moves >> 8 * i);
}
