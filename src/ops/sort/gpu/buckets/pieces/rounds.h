/* Sorts a piece: by a digit of its keys' buckets in a split, and wholly if it is a bucket. A
 * bucket's numbers are close, so two or three rounds take all the bits in which they differ. */
#pragma once

#include "ops/sort/gpu/buckets/pieces/rank.h"

/* The bits of a round are those of `number - low` from `shift` on. */
typedef struct digit_place {
    uint32_t low, shift, bits;
    uint32_t end; /* of the last round's */
} digit_place;

/* Has a barrier. */
LF_DEVICE digit_place measure_bucket(hand *own, load part, uint32_t any_number) {
    uint32_t thread = this_thread(), low = any_number, high = any_number;
    if (own->busy) {
        pad_marks(own, part, any_number);
        FOR_SLOTS(slot) {
            low = LF_MINIMUM(low, own->marks[slot]);
            high = LF_MAXIMUM(high, own->marks[slot]);
        }
    }
    state()->lows[thread / 32] =
        lf_group_all_reduce(LF_WARP_OF(32), lf_min_u32, low, LF_WHOLE, LF_NO_STORAGE);
    state()->highs[thread / 32] =
        lf_group_all_reduce(LF_WARP_OF(32), lf_max_u32, high, LF_WHOLE, LF_NO_STORAGE);
    lf_block_barrier();
    low = lf_group_all_reduce(LF_WARP_OF(32), lf_min_u32, state()->lows[thread % WARPS], LF_WHOLE,
                              LF_NO_STORAGE);
    high = lf_group_all_reduce(LF_WARP_OF(32), lf_max_u32, state()->highs[thread % WARPS], LF_WHOLE,
                               LF_NO_STORAGE);
    uint32_t end = 32 - (uint32_t)__builtin_clz((high - low) | 1);
    uint32_t bits = end <= LF_FINISH_BITS       ? end
                    : end <= 2 * LF_FINISH_BITS ? LF_MINIMUM(end - LF_LAST_BITS, LF_FINISH_BITS)
                    : end <= 3 * LF_FINISH_BITS ? (end + 2) / 3
                                                : (end + 3) / 4;
    return (digit_place){low, 0, bits, end};
}

LF_DEVICE digit_place place_in_bucket_number(const lf_bucket_arguments *job) {
    bool high = takes_tiles(job);
    return (digit_place){.shift = fraction_bits(job) + (high ? job->low_bits : 0),
                         .bits = high ? job->high_bits : job->low_bits};
}

/* Slots with no key have a number that is known. */
LF_DEVICE void look_up_few(const lf_bucket_arguments *job, hand *own, load part) {
    uint32_t scale = state()->window.scale, strange = 0;
    pad_marks(own, part, state()->cells[0]);
    FOR_SLOTS(slot) {
        entry found = ((const entry *)state()->cells)[hash_of(own->marks[slot], scale)];
        strange |= found.number ^ own->marks[slot];
        own->marks[slot] = found.digit;
    }
    if (strange)
        give_up(job);
}

LF_DEVICE void take_digits(const lf_bucket_arguments *job, hand *own, load part, digit_place by) {
    uint32_t mask = (1U << by.bits) - 1;
    if (FINISHES) {
        FOR_SLOTS(slot) own->marks[slot] = (own->marks[slot] - by.low) >> by.shift & mask;
    } else if (has_few()) {
        look_up_few(job, own, part);
    } else {
        lf_cell_window window = state()->window;
        FOR_SLOTS(slot)
        own->marks[slot] = position_of(state()->cells, window, own->marks[slot]) >> by.shift & mask;
    }
    pad_marks(own, part, SPARE_DIGIT + this_thread() % 32);
}

/* Leaves the order in the stage, after a barrier. Returns as scan_counters does. If a sort failed
 * its check, bare keys are sorted `again` from where it left them. */
LF_DEVICE uint32_t sort_piece(const lf_bucket_arguments *job, load part, bool again) {
    digit_place by = place_in_bucket_number(job);
    LF_ROLLED
    for (bool first = true;; first = false) {
        uint32_t thread = this_thread(), lane = thread % LF_WAVE_SIZE;
        bool fresh = first && (TAGGED || !again);
        hand own = {};
        own.first = (thread - lane) * EACH + lane;
        own.busy = lf_warp_any(own.first < part.count, LF_WAVE_SIZE);
        own.careful = again || (FINISHES && part.done > 0);
        if (own.busy)
            take_numbers(job, &own, part, fresh);
        if (first && FINISHES) {
            uint32_t key = fresh ? state()->keys[0] : state()->stage[shift_of(part)];
            by = measure_bucket(&own, part, number_of(job, key, job->order.floating));
        }
        if (own.busy) {
            take_digits(job, &own, part, by);
            draw_ranks(&own);
        }
        lf_block_barrier();
        if (thread == 0)
            state()->disordered = false;
        uint32_t bin = scan_counters(part, 1U << by.bits);
        if (!TAGGED) /* again, which has spared registers */
            take_items(&own, part, fresh, own.items);
        lf_block_barrier();
        if (own.busy)
            stage_items(&own);
        clear_counters();
        lf_block_barrier();
        by.shift += by.bits;
        if (by.shift >= by.end)
            return bin;
    }
}

/* For a piece whose keys are all equal. Ends with a barrier. */
LF_DEVICE void keep_order(load part) {
    block_state *own = state();
    own->disordered = false;
    LF_ROLLED
    for (uint32_t slot = this_thread(); slot < part.count; slot += THREADS)
        own->stage[shift_of(part) + slot] = (staged_item)(TAGGED ? slot : own->keys[slot]);
    lf_block_barrier();
}
