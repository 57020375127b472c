/* Where a tile's keys of each digit go: the decoupled look-back of Merrill and Garland, with a
 * thread for each digit.
 *
 * A tile publishes its count of the digit, and later the sum up to and including itself. A word of
 * the board has 30 bits for either, so sums start again with each *stretch* of tiles, whose 64-bit
 * origin the tile before it publishes. The board is cleared only once: every pass leaves it full of
 * sums, and the next pass tells its own from those by their lap. */
#pragma once

#include "ops/sort/gpu/radix/step.h"

enum { MARK_SHIFT = 30, MARK_COUNT = 1, MARK_SUM = 2, ORIGIN_SHIFT = 56 };
static constexpr uint32_t NUMBER_MASK = (1U << MARK_SHIFT) - 1;

LF_DEVICE uint32_t place_in_stretch(const lf_radix_arguments *job, uint32_t tile_number) {
    return tile_number & ((1U << job->stretch) - 1);
}

LF_DEVICE uint32_t *entry_of(const lf_radix_arguments *job, uint32_t tile_number) {
    return job->board + (size_t)tile_number * LF_RADIX + this_thread();
}

LF_DEVICE void publish_count(const lf_radix_arguments *job, uint32_t tile_number, uint32_t count) {
    uint32_t mark = place_in_stretch(job, tile_number) ? MARK_COUNT : MARK_SUM + state()->step.lap;
    lf_device_store32(entry_of(job, tile_number), mark << MARK_SHIFT | count);
}

/* The digit's count in the stretch's earlier tiles. The board has room before its first tile, so
 * that a window can be read whole. */
LF_DEVICE uint32_t count_before(const lf_radix_arguments *job, uint32_t tile_number,
                                uint32_t sum_mark) {
    const uint32_t *entry = entry_of(job, tile_number);
    uint32_t before = 0;
    patience spent = {};
    bool found = place_in_stretch(job, tile_number) == 0;
    LF_ROLLED
    while (!found) {
        uint32_t window[LF_RADIX_WINDOW], taken = 0;
        LF_UNROLL
        for (uint32_t i = 0; i < LF_RADIX_WINDOW; i++)
            window[i] = lf_device_load32(entry - (i + 1) * LF_RADIX);
        bool open = true;
        LF_UNROLL
        for (uint32_t i = 0; i < LF_RADIX_WINDOW; i++) {
            uint32_t mark = window[i] >> MARK_SHIFT;
            found |= open & (mark == sum_mark);
            before += open & (found | (mark == MARK_COUNT)) ? window[i] : 0;
            open &= mark == MARK_COUNT;
            taken += open;
        }
        entry -= taken * LF_RADIX;
        if (taken == 0 && !found && !wait_longer(job, &spent))
            break;
    }
    return before & NUMBER_MASK;
}

LF_DEVICE uint64_t *origin_of(const lf_radix_arguments *job, uint32_t stretch) {
    return job->origins + (size_t)stretch * LF_RADIX + this_thread();
}

/* An origin is marked with the number of its step. */
LF_DEVICE uint64_t await_origin(const lf_radix_arguments *job, uint32_t stretch) {
    const step *now = &state()->step;
    if (stretch == 0)
        return job->control->starts[now->position][this_thread()];
    patience spent = {};
    do {
        uint64_t origin = lf_device_load(origin_of(job, stretch));
        if (origin >> ORIGIN_SHIFT == now->number + 1)
            return origin & ((1ULL << ORIGIN_SHIFT) - 1);
    } while (wait_longer(job, &spent));
    return 0;
}

/* The place in the line of the tile's first key with this thread's digit. `arrived` says that the
 * block is new to the stretch. */
LF_DEVICE uint64_t look_back(const lf_radix_arguments *job, uint32_t tile_number, uint32_t count,
                             bool arrived) {
    const step *now = &state()->step;
    uint32_t stretch = tile_number >> job->stretch, sum_mark = MARK_SUM + now->lap;
    uint32_t before = count_before(job, tile_number, sum_mark);
    lf_device_store32(entry_of(job, tile_number), sum_mark << MARK_SHIFT | (before + count));
    uint64_t *origin = &state()->origins[this_thread()];
    if (arrived)
        *origin = await_origin(job, stretch);
    uint64_t place = *origin + before;
    if (place_in_stretch(job, tile_number + 1) == 0)
        lf_device_store(origin_of(job, stretch + 1),
                        (uint64_t)(now->number + 1) << ORIGIN_SHIFT | (place + count));
    return place;
}
