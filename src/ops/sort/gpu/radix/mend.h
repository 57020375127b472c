/* One tile of a mend or a copy. Before a mend, keys rise by their high digits, and few share those.
 * Each key finds its place in its run by comparing itself with the rest of it:
 *
 *     high digits   3  5  5  5  8  9  9
 *     low digits    7  6  2  4  0  1  1
 *     moves by      0 +2 -1 -1  0  0  0
 *
 * The stage has REACH keys more on each side, so runs may cross tiles. A longer run stays as it is,
 * and calls for the second round unless it is in order already. */
#pragma once

#include "ops/sort/gpu/radix/values.h"

enum { REACH = LF_RADIX_REACH };

LF_DEVICE word number_of(const lf_radix_arguments *job, word key) {
    return field_of(whole_field(&job->order), rising(&job->order, key, job->order.floating));
}

/* Beyond the line's ends stand numbers of no run: the complement of the key at that end. */
LF_DEVICE void stage_numbers(const lf_radix_arguments *job, tile part) {
    const stored_key *keys = (const stored_key *)lf_global(state()->step.keys_from) + part.first;
    int32_t low = part.first ? -REACH : 0, end = (int32_t)part.valid + REACH;
    int32_t high = (int32_t)LF_MINIMUM(state()->schedule.count - part.first, end) - 1;
    LF_ROLLED
    for (int32_t first = (int32_t)this_thread() - REACH; first < end;
         first += 2 * GROUP * THREADS) {
        word held[2 * GROUP];
        LF_UNROLL
        for (int32_t i = 0; i < 2 * GROUP; i++)
            held[i] = keys[LF_MINIMUM(LF_MAXIMUM(first + i * THREADS, low), high)];
        LF_UNROLL
        for (int32_t i = 0; i < 2 * GROUP; i++) {
            int32_t place = first + i * THREADS;
            word number = number_of(job, held[i]);
            if (place < end)
                key_stage()[REACH + place] =
                    (stored_key)(place < low || place > high ? ~number : number);
        }
    }
}

/* At the reach of `suspect`, this looks far ahead for a sign that the run is long. */
LF_DEVICE int32_t distance_to_move(const stored_key *own, word high_bits, int32_t suspect) {
    word number = *own, left = own[-1], right = own[1];
    bool leftward = !((left ^ number) & high_bits), rightward = !((right ^ number) & high_bits);
    bool falls = leftward && left > number;
    int32_t move = 0, length = 1;
    LF_ROLLED
    for (int32_t reach = 2; leftward | rightward; reach++) {
        move += (rightward & (right < number)) - (leftward & (left > number));
        length += leftward + rightward;
        if (reach == suspect &&
            !((own[-REACH] ^ number) & high_bits && (own[REACH] ^ number) & high_bits))
            length = REACH + 1;
        if (length > REACH) {
            if (falls)
                state()->troubles[LF_TROUBLE_LONG_RUN] = true;
            return 0;
        }
        left = own[-reach];
        right = own[reach];
        leftward &= !((left ^ number) & high_bits);
        rightward &= !((right ^ number) & high_bits);
    }
    return move;
}

/* After stage_numbers and a barrier, if it `mends`. */
LF_DEVICE void move_tile(const lf_radix_arguments *job, tile part, bool mends) {
    step now = state()->step;
    const stored_key *source = (const stored_key *)lf_global(now.keys_from);
    bool inner = part.first > 0 && part.first + part.valid + REACH <= state()->schedule.count;
    bool in_register = job->cargo == LF_CARGO_4 || job->cargo == LF_CARGO_8;
    LF_ROLLED
    for (uint32_t first = this_thread(); first < part.valid; first += GROUP * THREADS) {
        word keys[GROUP];
        uint64_t values[GROUP] = {};
        LF_UNROLL
        for (uint32_t i = 0; i < GROUP; i++) {
            int64_t from = part.first + LF_MINIMUM(first + i * THREADS, part.valid - 1);
            keys[i] = source[from];
            if (in_register)
                values[i] = load_value(job, &now, from);
        }
        int32_t moves[GROUP] = {};
        uint32_t all_moves = 0;
        LF_UNROLL
        for (uint32_t i = 0; i < GROUP; i++)
            if (KEY_BYTES >= 4 && mends && first + i * THREADS < part.valid)
                moves[i] = distance_to_move(key_stage() + REACH + first + i * THREADS,
                                            now.sorted.mask, inner ? LF_RADIX_SUSPECT : 0);
        LF_UNROLL
        for (uint32_t i = 0; i < GROUP; i++) {
            int64_t from = part.first + first + i * THREADS, to = from + moves[i];
            all_moves = lf_with_byte(all_moves, i, (uint32_t)moves[i]);
            if (first + i * THREADS >= part.valid)
                continue;
            if (now.keys_to)
                ((stored_key *)lf_global(now.keys_to))[to] = (stored_key)keys[i];
            if (in_register)
                store_value(job, &now, to, values[i]);
        }
        LF_ROLLED
        for (uint32_t i = 0; job->cargo == LF_CARGO_PLACE && i < GROUP; i++) {
            int64_t from = part.first + first + i * THREADS;
            if (first + i * THREADS < part.valid)
                move_value(job, &now, from, from + (int8_t)(all_moves >> 8 * i));
        }
    }
}
