/* Sorts a piece in shared memory by one digit, stably.
 *
 * The piece is warp-striped, and each wave has 16-bit counters, from which its keys draw their
 * ranks. As in radix/rank.h, atomics are trusted to serve lanes in order unless the block is
 * `careful`, and write.h checks that they did. */
#pragma once

#include "ops/sort/gpu/buckets/pieces/block.h"

/* A thread's part of a piece. Slot i is at `first + i * LF_WAVE_SIZE`. */
typedef struct hand {
    uint32_t first;
    bool busy;    /* the wave has keys */
    bool careful; /* it ranks by ballots */
    uint32_t items[EACH];
    uint32_t marks[EACH]; /* numbers, then digits, and then those above their ranks */
} hand;

#define FOR_SLOTS(slot)                                                                            \
    LF_UNROLL                                                                                      \
    for (uint32_t slot = 0; (slot) < EACH; (slot)++)

LF_DEVICE uint32_t *counters_of(uint32_t pair) { return state()->counters[pair]; }

/* Takes them as they were gathered if `fresh`, and else in the order of the stage. */
LF_DEVICE void take_items(hand *own, load part, bool fresh, uint32_t *items) {
    const staged_item *staged = state()->stage + shift_of(part) + own->first;
    if (!TAGGED) {
        const uint32_t *keys = fresh ? state()->keys + own->first : (const uint32_t *)staged;
        FOR_SLOTS(slot) items[slot] = keys[slot * LF_WAVE_SIZE];
    } else if (fresh) {
        FOR_SLOTS(slot) items[slot] = own->first + slot * LF_WAVE_SIZE;
    } else {
        FOR_SLOTS(slot) items[slot] = staged[slot * LF_WAVE_SIZE];
    }
}

LF_DEVICE void take_numbers(const lf_bucket_arguments *job, hand *own, load part, bool fresh) {
    take_items(own, part, fresh, TAGGED ? own->items : own->marks);
    if (TAGGED)
        FOR_SLOTS(slot) own->marks[slot] = state()->keys[own->items[slot]];
    if (!job->order.floating) {
        FOR_SLOTS(slot) own->marks[slot] = number_of(job, own->marks[slot], false);
        return;
    }
    /* No check could tell the order of bare keys that are equal and have unlike bits. */
    bool ties = false;
    FOR_SLOTS(slot) {
        uint32_t key = own->marks[slot];
        ties |= (key == SIGN) | __builtin_isnan(__builtin_bit_cast(float, key));
        own->marks[slot] = number_of(job, key, true);
    }
    if (!TAGGED)
        own->careful |= lf_warp_any(ties, LF_WAVE_SIZE);
}

/* In the one wave that has slots past the piece's end. */
LF_DEVICE void pad_marks(hand *own, load part, uint32_t mark) {
    if (!lf_warp_any(own->first + (EACH - 1) * LF_WAVE_SIZE >= part.count, LF_WAVE_SIZE))
        return;
    LF_KEEP_ELSE();
    int32_t left = (int32_t)(part.count - own->first);
    FOR_SLOTS(slot)
    own->marks[slot] = (int32_t)slot * LF_WAVE_SIZE < left ? own->marks[slot] : mark;
}

/* Counters count bytes of the stage. A wave has one half of each word of a row. */
enum { UNIT = sizeof(staged_item), PLACE_MASK = TAGGED && !FINISHES ? TAG_SLOT : UINT16_MAX };

LF_DEVICE uint32_t own_half(void) { return this_thread() / (THREADS / 2); }

/* In bytes. */
LF_DEVICE uint32_t counter_at(uint32_t digit) {
    return this_thread() / LF_WAVE_SIZE % WAVE_PAIRS * sizeof state()->counters[0] +
           digit * sizeof(uint32_t);
}

LF_DEVICE uint16_t *own_counter(uint32_t at, uint32_t half) {
    return (uint16_t *)((char *)state()->counters + at) + half;
}

/* Its own, once the wave has read them. */
LF_DEVICE void clear_counters(void) {
    uint16_t *counters = own_counter(counter_at(this_thread() % LF_WAVE_SIZE), own_half());
    lf_warp_barrier(LF_WAVE_SIZE);
    LF_UNROLL
    for (uint32_t digit = 0; digit < SPARE_DIGIT + 32; digit += LF_WAVE_SIZE)
        if (digit < SPARE_DIGIT || this_thread() % LF_WAVE_SIZE < 32)
            counters[2 * digit] = 0;
}

/* Returns the digit's mark. */
LF_DEVICE uint32_t draw_in_order(uint32_t digit, uint32_t row, uint32_t half, lf_lanes below) {
    lf_lanes same = (lf_lanes)lf_warp_match(digit, DIGIT_BITS + 1, LF_WAVE_SIZE);
    uint32_t at = row + digit * sizeof(uint32_t);
    uint32_t rank = *own_counter(at, half) + UNIT * lf_count_lanes(same & below);
    lf_warp_barrier(LF_WAVE_SIZE);
    if ((same & ~below << 1) == 0)
        *own_counter(at, half) = (uint16_t)(rank + UNIT);
    lf_warp_barrier(LF_WAVE_SIZE);
    return at << 16 | rank;
}

/* Marks a group of slots at once if the wave has one digit in all, as sorted keys mostly do. */
LF_DEVICE bool draw_if_alike(const uint32_t *digits, uint32_t row, uint32_t half, uint32_t *marks) {
    uint32_t digit = lf_shuffle_word(digits[0], 0, LF_WAVE_SIZE), unlike = 0;
    uint32_t at = row + digit * sizeof(uint32_t), rank = *own_counter(at, half);
    LF_UNROLL
    for (uint32_t i = 0; i < GROUP; i++) {
        unlike |= digits[i] ^ digit;
        marks[i] = (at << 16 | rank) + UNIT * (i * LF_WAVE_SIZE + this_thread() % LF_WAVE_SIZE);
    }
    lf_warp_barrier(LF_WAVE_SIZE);
    if (lf_warp_any(unlike, LF_WAVE_SIZE))
        return false;
    *own_counter(at, half) = (uint16_t)(rank + UNIT * GROUP * LF_WAVE_SIZE);
    lf_warp_barrier(LF_WAVE_SIZE);
    return true;
}

/* The marks rotate through the registers, which keeps the code short. */
LF_DEVICE void draw_by_ballots(hand *own) {
    lf_lanes below = ((lf_lanes)1 << this_thread() % LF_WAVE_SIZE) - 1;
    uint32_t half = own_half(), row = counter_at(0), drawn[GROUP];
    LF_ROLLED
    for (uint32_t group = 0; group < EACH; group += GROUP) {
        if (!draw_if_alike(own->marks, row, half, drawn)) {
            LF_UNROLL
            for (uint32_t i = 0; i < GROUP; i++)
                drawn[i] = draw_in_order(own->marks[i], row, half, below);
        }
        FOR_SLOTS(slot)
        own->marks[slot] = slot + GROUP < EACH ? own->marks[slot + GROUP] : drawn[slot % GROUP];
    }
}

LF_DEVICE void draw_ranks(hand *own) {
    uint32_t leading = lf_shuffle_word(own->marks[0], 0, LF_WAVE_SIZE);
    lf_lanes same = (lf_lanes)lf_warp_ballot(own->marks[0] == leading, LF_WAVE_SIZE);
    if (own->careful || lf_count_lanes(same) > LF_PIECE_CROWD)
        return draw_by_ballots(own);
    uint32_t half = own_half(), row = counter_at(0);
    LF_UNROLL
    for (uint32_t group = 0; group < EACH; group += GROUP) {
        uint32_t *marks = own->marks + group, ranks[GROUP];
        LF_UNROLL
        for (uint32_t i = 0; i < GROUP; i++) {
            marks[i] = row + marks[i] * sizeof(uint32_t);
            ranks[i] =
                lf_shared_add((uint32_t *)own_counter(marks[i], 0), (uint32_t)UNIT << 16 * half);
        }
        LF_UNROLL
        for (uint32_t i = 0; i < GROUP; i++)
            marks[i] = lf_above_half(marks[i], ranks[i], half);
    }
}

/* Turns counts into places in the stage. In a split, returns the end of this thread's digit, above
 * its count. */
LF_DEVICE uint32_t scan_counters(load part, uint32_t digits) {
    enum { BOTH = 0x10001, OWN = LF_DIVIDE_UP(SPARE_DIGIT, THREADS) };
    uint32_t thread = this_thread(), counts[OWN][WAVE_PAIRS] = {}, sums[OWN] = {}, terms[OWN] = {};
    uint32_t onward = 0, start = 0;
    bool has_digits = lf_warp_any(thread * OWN < digits, 32);
    if (has_digits) {
        LF_UNROLL
        for (uint32_t i = 0; i < OWN; i++) {
            LF_UNROLL
            for (uint32_t pair = 0; pair < WAVE_PAIRS; pair++)
                sums[i] += counts[i][pair] = counters_of(pair)[thread * OWN + i];
            terms[i] = (sums[i] * BOTH >> 16) + (TAGGED && !FINISHES && sums[i] ? TAG_PARITY : 0);
            onward += terms[i];
        }
        onward = sum_from_lane(onward);
        if (thread % 32 == 0)
            state()->counts[thread / 32] = onward;
    }
    lf_block_barrier();
    if (has_digits) {
        start = (uint16_t)(sum_of_warps(state()->counts, thread / 32 + 1) - onward);
        LF_UNROLL
        for (uint32_t i = 0; i < OWN; start += terms[i++]) {
            uint32_t places = (start + UNIT * shift_of(part)) * BOTH + (sums[i] << 16);
            LF_UNROLL
            for (uint32_t pair = 0; pair < WAVE_PAIRS; places += counts[i][pair++])
                counters_of(pair)[thread * OWN + i] = places;
        }
    }
    if (thread < WAVE_PAIRS * 32)
        counters_of(thread / 32)[SPARE_DIGIT + thread % 32] =
            UNIT * (part.count + shift_of(part)) * BOTH;
    return ((start << 16 | terms[0]) & PLACE_MASK * 0x10001U) / UNIT;
}

LF_DEVICE void stage_items(hand *own) {
    uint32_t half = own_half();
    FOR_SLOTS(slot) own->marks[slot] += *own_counter(own->marks[slot] >> 16, half);
    FOR_SLOTS(slot) {
        uint32_t mark = own->marks[slot];
        char *place = (char *)state()->stage + (mark & PLACE_MASK);
        *(staged_item *)__builtin_assume_aligned(place, UNIT) =
            (staged_item)(own->items[slot] | (TAGGED && !FINISHES ? mark & TAG_PARITY : 0));
    }
}
