/* Choosing the steps of a sort from the counts of its digits.
 *
 * A position whose digit never changes needs no pass. And once the highest digits tell nearly all
 * keys apart, one step that mends the short runs left (mend.h) does for all the lower ones. That is
 * judged as if digits were independent. Where they are not, a second round takes every pass. */
#pragma once

#include "ops/sort/gpu/radix/keys.h"

/* Of one position. */
typedef struct spread {
    float collision; /* the chance that two keys have the same digit */
    bool varies;
} spread;

/* A warp turns a position's counts into the digits' starts, and clears them. */
LF_DEVICE spread scan_counts(const lf_radix_arguments *job, uint32_t position, int64_t count) {
    enum { LANES = 32, EACH = LF_RADIX / LANES };
    uint32_t first = lf_group_rank(LF_WARP_OF(LANES)) * EACH;
    uint64_t *counts = job->header->counts[position] + first, own[EACH];
    float squares = 0;
    bool constant = false;
    LF_UNROLL
    for (uint32_t i = 0; i < EACH; i++)
        own[i] = counts[i];
    LF_UNROLL
    for (uint32_t i = 0; i < EACH; i++) {
        counts[i] = 0;
        squares += (float)own[i] * (float)own[i];
        constant |= own[i] == (uint64_t)count;
    }
    lf_group_scan_items(LF_WARP_OF(LANES), lf_sum_u64, own, LF_WHOLE, LF_NO_STORAGE,
                        .exclusive = true);
    LF_UNROLL
    for (uint32_t i = 0; i < EACH; i++)
        job->control->starts[position][first + i] = own[i];
    squares = lf_group_reduce(LF_WARP_OF(LANES), lf_sum_f32, squares, LF_WHOLE, LF_NO_STORAGE);
    return (spread){squares / ((float)count * (float)count), !lf_warp_any(constant, LANES)};
}

/* A pass cannot write where it reads, so a round that starts in the output may need a copy. */
LF_DEVICE lf_radix_round round_of(uint32_t positions, bool in_place) {
    uint32_t passes = LF_COUNT_ONES(positions);
    bool copies = passes == 0 || (in_place && passes % 2 != 0);
    return (lf_radix_round){(uint8_t)positions, (uint8_t)(passes + copies)};
}

LF_DEVICE lf_radix_schedule choose_steps(const lf_radix_arguments *job, const spread *spreads,
                                         int64_t count, bool ties) {
    uint32_t varying = 0, high = 0;
    float run = (float)count;
    LF_UNROLL
    for (uint32_t position = KEY_BYTES; position-- > 0;) {
        uint32_t bit = (uint32_t)spreads[position].varies << position;
        varying |= bit;
        if (run > LF_RADIX_MEAN_RUN || high == 0 || (job->in_place && LF_COUNT_ONES(high) % 2 == 0))
            high |= bit;
        run *= spreads[position].collision;
    }
    lf_radix_schedule schedule = {.count = count, .first = round_of(varying, job->in_place)};
    uint32_t tile = job->each * LF_RADIX_THREADS(KEY_BYTES), mending = LF_COUNT_ONES(high) + 1;
    schedule.tiles = (uint32_t)lf_divide_up(count, tile);
    schedule.mends = KEY_BYTES >= 4 && mending < LF_COUNT_ONES(varying);
    if (schedule.mends)
        schedule.first = (lf_radix_round){(uint8_t)high, (uint8_t)mending};
    schedule.hasty = job->cargo == LF_CARGO_NONE && !ties;
    if (schedule.mends || schedule.hasty)
        schedule.second = round_of(varying, true);
    return schedule;
}
