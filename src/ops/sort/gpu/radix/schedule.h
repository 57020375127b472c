/* Choosing the passes of a sort from the counts of its digits.
 *
 * A position needs no pass if its digit never changes, or only repeats the sign. And once the
 * highest digits tell nearly all keys apart, mending (mend.h) does for all the lower ones. That is
 * judged as if digits were independent; where they are not, a sample may tell (twins.h), and else a
 * second round takes every pass. Keys that repeat make runs longer too, and show as counts that are
 * uneven at every position. */
#pragma once

#include "ops/sort/gpu/radix/keys.h"

/* What the survey finds, as bits. Bit p is set if an integer's byte p is not just its sign. */
enum { FOUND_TIES = 1 << LF_RADIX_POSITIONS /* floats that equal unlike ones: NaNs, or -0 */ };

/* Of one position's counts. */
typedef struct spread {
    float peak;    /* the commonest digit's share of the keys */
    float repeats; /* their variance over their mean: about how often a key occurs, or more */
    bool varies;
} spread;

/* A warp turns a position's counts into the digits' starts, and clears them. */
LF_DEVICE spread scan_counts(const lf_radix_arguments *job, uint32_t position, int64_t count) {
    enum { LANES = 32, EACH = LF_RADIX / LANES };
    uint32_t first = lf_group_rank(LF_WARP_OF(LANES)) * EACH;
    uint64_t *counts = job->header->counts[position] + first, own[EACH];
    float squares = 0, most = 0, mean = (float)count / (float)LF_RADIX;
    bool constant = false;
    LF_UNROLL
    for (uint32_t i = 0; i < EACH; i++)
        own[i] = counts[i];
    LF_UNROLL
    for (uint32_t i = 0; i < EACH; i++) {
        counts[i] = 0;
        squares += ((float)own[i] - mean) * ((float)own[i] - mean);
        most = LF_MAXIMUM(most, (float)own[i]);
        constant |= own[i] == (uint64_t)count;
    }
    lf_group_scan_items(LF_WARP_OF(LANES), lf_sum_u64, own, LF_WHOLE, LF_NO_STORAGE,
                        .exclusive = true);
    LF_UNROLL
    for (uint32_t i = 0; i < EACH; i++)
        job->control->starts[position][first + i] = own[i];
    squares = lf_group_reduce(LF_WARP_OF(LANES), lf_sum_f32, squares, LF_WHOLE, LF_NO_STORAGE);
    most = lf_group_reduce(LF_WARP_OF(LANES), lf_max_f32, most, LF_WHOLE, LF_NO_STORAGE);
    return (spread){most / (float)count, squares / (float)count, !lf_warp_any(constant, LANES)};
}

/* Where a round finds its keys. A pass cannot write where it reads, so it may need a copy. */
typedef enum source { APART, IN_OUTPUT, IN_SPARE } source;

LF_DEVICE lf_radix_round round_of(uint32_t positions, source start) {
    uint32_t passes = LF_COUNT_ONES(positions);
    bool copies = passes == 0 || start == (passes % 2 ? IN_OUTPUT : IN_SPARE);
    return (lf_radix_round){(uint8_t)positions, (uint8_t)(passes + copies)};
}

/* Gives the fewest high positions after which a mend is likely to succeed, and the slack for it. */
LF_DEVICE uint32_t choose_high(const lf_radix_arguments *job, const spread *spreads,
                               uint32_t needed, int64_t count, uint32_t *slack) {
    uint32_t high = 0, tile = job->each * LF_RADIX_THREADS(KEY_BYTES);
    float bunch = (float)count, top = 1;
    LF_ROLLED
    for (uint32_t passes = 1; high != needed; passes++) {
        uint32_t position = 31 - (uint32_t)__builtin_clz(needed & ~high);
        high |= 1U << position;
        *(passes == 1 ? &top : &bunch) *= spreads[position].peak;
        *slack = (uint32_t)LF_MINIMUM(LF_RADIX_SLACK_A_KEY * bunch, (float)tile) + LF_RADIX_SLACK;
        if (passes > 1 && !(job->in_place && passes % 2) && bunch * top <= job->mean_run &&
            *slack <= tile / LF_RADIX_SLACK_PARTS)
            break;
    }
    return high;
}

/* `findings` are the survey's. */
LF_DEVICE lf_radix_schedule choose_steps(const lf_radix_arguments *job, const spread *spreads,
                                         int64_t count, uint32_t findings, bool may_mend) {
    bool ranged = job->order.bits < KEY_BITS;
    uint32_t needed = 0, tile = job->each * LF_RADIX_THREADS(KEY_BYTES), slack = 0;
    float repeats = (float)count;
    LF_UNROLL
    for (uint32_t position = 0; position < KEY_BYTES; position++) {
        needed |= (uint32_t)spreads[position].varies << position;
        repeats = LF_MINIMUM(repeats, spreads[position].repeats);
    }
    if (!ranged && !job->order.floating)
        needed &= findings | 1U << (KEY_BYTES - 1);
    lf_radix_schedule schedule = {
        .count = count,
        .tiles = (uint32_t)lf_divide_up(count, tile),
        .first = round_of(needed, job->in_place ? IN_OUTPUT : APART),
        .converts = KEY_BYTES > 1 && job->order.floating && !(findings & FOUND_TIES),
        .hasty = job->cargo == LF_CARGO_NONE && !ranged && !(findings & FOUND_TIES)};
    schedule.ending_tiles = schedule.tiles;
    if (schedule.hasty)
        schedule.second = round_of(needed, IN_OUTPUT);
    if (!may_mend || job->cargo == LF_CARGO_PLACE || repeats > LF_RADIX_REPEATS)
        return schedule;
    uint32_t high = choose_high(job, spreads, needed, count, &slack);
    if (high != needed) {
        schedule.first = round_of(high, APART);
        schedule.second = round_of(needed, IN_SPARE); /* from what the mend read */
        schedule.slack = slack;
        schedule.ending_tiles = (uint32_t)lf_divide_up(LF_MAXIMUM(count - slack, 1), tile - slack);
    }
    return schedule;
}
