/* Where a tile's keys of each digit go, with a thread for each digit.
 *
 * Tiles start every few nanoseconds, so the look-back of Merrill and Garland would read dozens of
 * them, in several round trips. Here tiles form *bands*. A tile publishes its count, and adds it to
 * its band's word; the band's first tile also adds all that comes before the band, once it knows.
 * So one round trip nearly always does, for the earlier tiles of the band and a few earlier bands:
 *
 *     bands   [ sum so far ][ count      ][ count      ]
 *     tiles                                             [c][c][c][this]
 *
 * Sums have few bits, so they start again with each *stretch* of tiles, whose 64-bit origin the
 * tile before it publishes. A count is marked with its step's parity. Bands have a board for each
 * parity, and a step clears the other. */
#pragma once

#include "ops/sort/gpu/radix/step.h"

enum { BAND = LF_RADIX_BAND, COUNT_BITS = 14, SUM_BITS = 26, ORIGIN_SHIFT = 56 };

/* Above its sum, a band's word counts the tiles that have added to it. */
static constexpr uint32_t ONE_TILE = 1U << SUM_BITS, ALL_TILES = BAND * ONE_TILE;
static constexpr uint32_t SO_FAR = 2 * ALL_TILES;

static_assert(THREADS * MOST_EACH < 1 << COUNT_BITS && SO_FAR != 0);
static_assert((int64_t)THREADS * MOST_EACH * LF_RADIX_LONGEST_STRETCH < 1 << SUM_BITS);

LF_DEVICE uint32_t place_in_stretch(const lf_radix_arguments *job, uint32_t tile_number) {
    return tile_number & ((1U << job->stretch) - 1);
}

LF_DEVICE uint16_t *count_of(const lf_radix_arguments *job, uint32_t tile_number) {
    return job->counts + (size_t)tile_number * LF_RADIX + this_thread();
}

LF_DEVICE uint32_t *band_of(const lf_radix_arguments *job, uint32_t tile_number, uint32_t parity) {
    return job->bands + (size_t)(tile_number / BAND * 2 + parity) * LF_RADIX + this_thread();
}

LF_DEVICE void publish_count(const lf_radix_arguments *job, uint32_t count) {
    uint32_t number = state()->tile.number, parity = state()->step.number % 2;
    lf_device_store16(count_of(job, number), (parity + 1) << COUNT_BITS | count);
    lf_device_add32(band_of(job, number, parity), ONE_TILE + count);
    if (number % BAND == 0)
        *band_of(job, number, 1 - parity) = 0;
}

/* The digit's count in the stretch's earlier tiles. */
LF_DEVICE uint32_t count_before(const lf_radix_arguments *job, uint32_t number) {
    uint32_t parity = state()->step.number % 2, mark = (parity + 1) << COUNT_BITS;
    uint32_t tiles = number % BAND, bands = place_in_stretch(job, number) / BAND, before = 0;
    const uint32_t *band = band_of(job, number, parity);
    const uint16_t *counts = count_of(job, number - tiles);
    patience spent = {};
    LF_ROLLED
    while (true) {
        uint32_t words[LF_RADIX_WINDOW], marked[BAND - 1];
        LF_UNROLL
        for (uint32_t i = 0; i < LF_RADIX_WINDOW; i++)
            words[i] =
                i < bands ? lf_device_load32(band - (i + 1) * 2 * LF_RADIX) : ALL_TILES | SO_FAR;
        LF_UNROLL
        for (uint32_t i = 0; i < BAND - 1; i++)
            marked[i] = i < tiles ? lf_device_load16(counts + i * LF_RADIX) : mark;
        uint32_t sum = 0, all = ~0U, any = 0, in_band = 0, marks = mark;
        LF_UNROLL
        for (uint32_t i = LF_RADIX_WINDOW; i-- > 0;) {
            sum = (words[i] & SO_FAR ? 0 : sum) + words[i];
            all &= words[i], any |= words[i];
        }
        LF_UNROLL
        for (uint32_t i = 0; i < BAND - 1; i++)
            in_band += marked[i], marks &= marked[i];
        if (marks && all & ALL_TILES) {
            before += sum + in_band - (BAND - 1) * mark;
            if (any & SO_FAR)
                return before % ONE_TILE;
            tiles = 0, bands -= LF_RADIX_WINDOW, band -= LF_RADIX_WINDOW * 2 * LF_RADIX;
        } else if (!wait_longer(job, &spent)) {
            return 0;
        }
    }
}

LF_DEVICE uint64_t *origin_of(const lf_radix_arguments *job, uint32_t stretch) {
    return job->origins + (size_t)stretch * LF_RADIX + this_thread();
}

/* The first stretch's origin. This comes early, beside the loads of the keys. */
LF_DEVICE void fetch_start(const lf_radix_arguments *job) {
    uint32_t digit = this_thread();
    state()->origins[digit] = job->control->starts[state()->step.position][digit];
}

/* An origin is marked with the number of its step. */
LF_DEVICE uint64_t await_origin(const lf_radix_arguments *job, uint32_t stretch) {
    const step *now = &state()->step;
    patience spent = {};
    do {
        uint64_t origin = lf_device_load(origin_of(job, stretch));
        if (origin >> ORIGIN_SHIFT == now->number + 1)
            return origin & ((1ULL << ORIGIN_SHIFT) - 1);
    } while (wait_longer(job, &spent));
    return 0;
}

/* The place in the line of the tile's first key with this thread's digit. */
LF_DEVICE uint64_t look_back(const lf_radix_arguments *job, uint32_t count) {
    uint32_t tile_number = state()->tile.number;
    const step *now = &state()->step;
    uint32_t stretch = tile_number >> job->stretch;
    uint32_t before = count_before(job, tile_number);
    if (tile_number % BAND == 0)
        lf_device_add32(band_of(job, tile_number, now->number % 2), SO_FAR + before);
    uint64_t *origin = &state()->origins[this_thread()];
    if (state()->tile.arrived && stretch > 0)
        *origin = await_origin(job, stretch);
    uint64_t place = *origin + before;
    if (place_in_stretch(job, tile_number + 1) == 0)
        lf_device_store(origin_of(job, stretch + 1),
                        (uint64_t)(now->number + 1) << ORIGIN_SHIFT | (place + count));
    return place;
}
