/* The first half of a pass: a tile's keys go to shared memory in the order of their digits.
 *
 * The tile is warp-striped, and each wave has a row of counters. The waves count, the counts become
 * starts, and each key then draws its place from its counter. Unlike the kit's rank, this holds no
 * ranks in registers, and knows the tile's counts early enough for other blocks not to wait.
 *
 * Lanes with one digit must draw in their order. Ballots see to that. A *hasty* wave lets atomics
 * decide, which is far cheaper. GPUs do serve lanes in order, but none promises it, so that is only
 * for keys whose order can be checked afterwards, and mended by a second round. */
#pragma once

#include "ops/sort/gpu/radix/look_back.h"
#include "ops/sort/gpu/radix/values.h"

/* A thread's part of a tile. Slot i is at `first + i * LF_WAVE_SIZE`. */
typedef struct hand {
    uint32_t first, each;
    word keys[MOST_EACH]; /* and once they are staged, their places */
    uint32_t digits[MOST_EACH / GROUP];
} hand;

static_assert(GROUP == sizeof(uint32_t), "a word holds a group's digits");

/* Arrays stay in registers. A small tile skips groups, and the smallest all but one at a leap. */
#define FOR_GROUPS(group, own)                                                                     \
    LF_UNROLL                                                                                      \
    for (uint32_t rest_ = 0; rest_ < 2; rest_++)                                                   \
        if (!rest_ || ((own)->each > GROUP && (LF_KEEP_BRANCH(__LINE__), true)))                   \
            LF_UNROLL                                                                              \
    for (uint32_t group = rest_ * GROUP; (group) < (rest_ ? MOST_EACH : GROUP); (group) += GROUP)  \
        if ((group) <= GROUP || (group) < (own)->each)
#define FOR_SLOTS(slot, own)                                                                       \
    FOR_GROUPS(group_, own)                                                                        \
    LF_UNROLL                                                                                      \
    for (uint32_t slot = group_; (slot) < group_ + GROUP; (slot)++)

LF_DEVICE uint32_t *own_row(void) { return state()->counters[this_thread() / LF_WAVE_SIZE]; }

LF_DEVICE void clear_row(void) {
    LF_UNROLL
    for (uint32_t at = 0; at < LF_RADIX / 4; at += LF_WAVE_SIZE)
        ((chunk *)own_row())[at + this_thread() % LF_WAVE_SIZE] = (chunk){};
    lf_warp_barrier(LF_WAVE_SIZE);
}

LF_DEVICE uint32_t digit_at(const hand *own, uint32_t slot) {
    return lf_byte_of(own->digits[slot / GROUP], slot % GROUP);
}

LF_DEVICE uint32_t first_place(const lf_radix_arguments *job) {
    uint32_t thread = this_thread(), lane = thread % LF_WAVE_SIZE;
    return (thread - lane) * job->each + lane;
}

/* Where a slot is loaded from. One past the tile's end repeats the last item. */
LF_DEVICE uint32_t source_of(uint32_t first, uint32_t slot, tile part) {
    return lf_smaller(first + slot * LF_WAVE_SIZE, part.valid - 1);
}

LF_DEVICE void load_keys(hand *own, tile part, bool whole) {
    const stored_key *keys = (const stored_key *)lf_global(state()->step.keys_from) + part.first;
    if (whole) {
        keys += own->first;
        FOR_SLOTS(slot, own) own->keys[slot] = keys[slot * LF_WAVE_SIZE];
    } else {
        FOR_SLOTS(slot, own)
        own->keys[slot] = keys[source_of(own->first, slot, part)];
    }
}

LF_DEVICE void take_digits(const lf_radix_arguments *job, hand *own, bool floating) {
    digit_rule rule = state()->step.rule;
    bool converts = !state()->step.floats_staged;
    FOR_GROUPS(group, own) {
        uint32_t digits = 0;
        LF_UNROLL
        for (uint32_t i = 0; i < GROUP; i++) {
            word risen = rising(&job->order, own->keys[group + i], floating);
            own->keys[group + i] = converts ? risen : own->keys[group + i];
            digits = lf_with_byte(digits, i, (uint32_t)(risen >> rule.shift));
        }
        own->digits[group / GROUP] = (digits & rule.mask * 0x01010101) ^ rule.flip * 0x01010101;
    }
}

/* Slots past the tile's end take the last digit, and so the last places. */
LF_DEVICE void pad_digits(hand *own, tile part) {
    int32_t real = (int32_t)(part.valid - own->first + LF_WAVE_SIZE - 1) / LF_WAVE_SIZE;
    LF_UNROLL
    for (int32_t group = 0; group < MOST_EACH / GROUP; group++) {
        int32_t kept = LF_MAXIMUM(real - group * GROUP, 0);
        own->digits[group] |= kept < GROUP ? ~0U << kept * LF_RADIX_BITS : 0;
    }
}

/* The count and the start in the tile of this thread's digit. */
typedef struct bin {
    uint32_t count, start;
} bin;

LF_DEVICE bin count_digits(const lf_radix_arguments *job, const hand *own) {
    uint32_t digit = this_thread(), *row = own_row();
    FOR_SLOTS(slot, own) lf_shared_add(row + digit_at(own, slot), 1);
    lf_block_barrier();

    bin found = {};
    if (digit < LF_RADIX) {
        LF_UNROLL
        for (uint32_t wave = 0; wave < WAVES; wave++)
            found.count += state()->counters[wave][digit];
        if (digit == LF_RADIX - 1)
            found.count -= job->each * THREADS - state()->tile.valid;
        publish_count(job, found.count);
    }
    found.start = lf_group_scan(LF_SLICED(THREADS), lf_sum_u32, found.count, LF_WHOLE,
                                &state()->scan, .exclusive = true);
    if (digit < LF_RADIX) {
        uint32_t start = found.start;
        LF_UNROLL
        for (uint32_t wave = 0; wave < WAVES; wave++) {
            uint32_t count = state()->counters[wave][digit];
            state()->counters[wave][digit] = start;
            start += count;
        }
    }
    lf_block_barrier();
    return found;
}

LF_DEVICE uint32_t draw_in_order(uint32_t *row, uint32_t digit, lf_lanes below) {
    lf_lanes same = (lf_lanes)lf_warp_match(digit, LF_RADIX_BITS, LF_WAVE_SIZE);
    uint32_t place = row[digit] + lf_count_lanes(same & below);
    lf_warp_barrier(LF_WAVE_SIZE);
    if ((same & ~below << 1) == 0)
        row[digit] = place + 1;
    lf_warp_barrier(LF_WAVE_SIZE);
    return place;
}

/* Atomics on one counter take turns, so they do not suit a wave whose first keys crowd a digit.
 * Nor could a check tell a slot past the tile's end from a key. */
LF_DEVICE bool needs_care(const hand *own) {
    lf_lanes same = (lf_lanes)lf_warp_match(digit_at(own, 0), LF_RADIX_BITS, LF_WAVE_SIZE);
    uint32_t wave_end = (this_thread() / LF_WAVE_SIZE + 1) * LF_WAVE_SIZE * own->each;
    return lf_warp_any(lf_count_lanes(same) > LF_RADIX_CROWD || wave_end > state()->tile.valid,
                       LF_WAVE_SIZE);
}

LF_DEVICE void stage_keys(hand *own) {
    uint32_t *row = own_row();
    if (state()->step.hasty && !needs_care(own)) {
        FOR_GROUPS(group, own) {
            uint32_t places[GROUP];
            LF_UNROLL
            for (uint32_t i = 0; i < GROUP; i++)
                places[i] = lf_shared_add(row + digit_at(own, group + i), 1);
            LF_UNROLL
            for (uint32_t i = 0; i < GROUP; i++)
                key_stage()[places[i]] = (stored_key)own->keys[group + i];
        }
        lf_warp_barrier(LF_WAVE_SIZE);
    } else {
        lf_lanes below = ((lf_lanes)1 << this_thread() % LF_WAVE_SIZE) - 1;
        FOR_SLOTS(slot, own) {
            uint32_t place = draw_in_order(row, digit_at(own, slot), below);
            key_stage()[place] = (stored_key)own->keys[slot];
            own->keys[slot] = place;
        }
    }
    clear_row();
}

/* `size` is a constant. */
LF_DEVICE void fetch_values(const lf_radix_arguments *job, const hand *own, tile part,
                            uint32_t size) {
    const char *values = lf_global(state()->step.values_from) + part.first * size;
    uint32_t first = first_place(job);
    FOR_SLOTS(slot, own) {
        lf_copy_item_async(value_stage(job) + (uint32_t)own->keys[slot] * size,
                           values + (size_t)source_of(first, slot, part) * size, size);
    }
}

/* Values go straight from global memory to their keys' places, while the block looks back. */
LF_DEVICE void stage_values(const lf_radix_arguments *job, const hand *own, tile part) {
    const step *now = &state()->step;
    if (is_by_place(job, now) || !now->values_from) {
        uint32_t *places = (uint32_t *)value_stage(job);
        uint32_t first = first_place(job) + (is_by_place(job, now) ? 0 : (uint32_t)part.first);
        FOR_SLOTS(slot, own) places[(uint32_t)own->keys[slot]] = first + slot * LF_WAVE_SIZE;
    } else if (job->cargo == LF_CARGO_4) {
        fetch_values(job, own, part, 4);
    } else {
        fetch_values(job, own, part, 8);
    }
}
